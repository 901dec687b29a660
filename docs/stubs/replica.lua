---@meta replica
-- Generated from the declarations under lua/modules by `go generate ./lua/modules`. Do not edit.

--- Runs tasks on worker processes that may die, hang or lie, and replicates the tasks that need it.
---@class replicalib
replica = {}

---@class replica.start.Options
---@field workers? integer # How many worker processes; one for each core if left out.
---@field slots? integer # How many tasks each worker runs at once. Default: 1.
---@field dir? string # A folder for the job log, from which a later pool carries on. Without it, jobs end with the pool.
---@field silence? number|string # How long a worker may go unheard before it counts as dead. Default: 5.
---@field faults? { mttf?: number|string, corrupt?: integer, seed?: integer } # What to do to the workers, for experiments.

--- Starts a manager and workers on this host, and gives the pool once they have registered. Processes that die are started again, and none outlives the script.
---
--- ```lua
--- local pool = replica.start{ workers = 2 }
--- local squares = pool:map(function(x) return x * x end, { 1, 2, 3 })
--- print(squares[3])
--- pool:close()
--- ```
---@param options? replica.start.Options
---@return replica.Pool
function replica.start(options) end

---@class replica.connect.Options
---@field token? string # The name of the file that holds the pool's token, or the token itself.
---@field tls_ca? string # A PEM file of the certificates to trust, in place of the system's.
---@field insecure_no_tls? boolean # Allows a connection beyond loopback without TLS. Default: false.
---@field nats_login? string # For a site's own NATS server: a private file with its credentials, its token, or `user:password`.

--- Joins a pool that runs, such as that of `patina manager`. Closing it leaves the pool running.
---
--- ```lua
--- local owner = replica.start{ workers = 1, dir = "state" }
--- local pool = replica.connect(owner.url, { token = "state/token" })
--- print(pool:map("sleep", { 0.01 })[1])
--- owner:close()
--- ```
---@param url string # The pool's URL, or else its manager's folder, which holds the URL and the token.
---@param options? replica.connect.Options
---@return replica.Pool
function replica.connect(url, options) end

--- A manager with its workers. Its methods wait for a manager that is away, until Ctrl-C.
---@class replica.Pool
---@field url string # Where others reach the pool.
---@field dir string # The folder of the log and the token; nil for a pool that was joined.
---@field pid integer # The manager's process id; nil for a pool that was joined.
local Pool = {}

---@class replica.Pool.map.Options
---@field mode? "adaptive"|"fast"|"resilient" # "adaptive" adds copies where a task's resilience index calls for them and slots are spare. "fast" runs one copy. "resilient" runs copies until two workers agree. Default: "adaptive".
---@field target? number # In adaptive mode, the wanted chance that some copy of a task survives. Default: 0.99.
---@field timeout? number|string # The longest that one attempt may take. After three that time out, the task fails.
---@field same? fun(a: any, b: any): boolean # In resilient mode, says whether two results agree, in place of comparing their contents. It runs in the manager.
---@field copies? integer|(fun(task: table, workers: table[]): integer) # How many copies a task starts with, or a policy that says so and runs in the manager. It sees a task's index, item, runtime, mttf, resilience, survival, losses and remaining, and each capable worker's name, host, slots, cores, load, completed, failures, mttf and survival.
---@field needs? { cores?: integer, memory?: integer|string, gpus?: integer } # The least that a worker must have.
---@field id? string # A name for the job. Submitting the same job under it again starts nothing new.
---@field seed? integer # Decides, with a task's index, its math.random stream. Default: 1.

--- Runs a task for each item, and gives the results by index and the errors by index. A task may run more than once, but has one result. Ctrl-C stops the job, unless it was given an id.
---
--- ```lua
--- local pool = replica.start{ workers = 2 }
--- local roots, errors = pool:map(math.sqrt, { 4, "nine" }, { mode = "resilient" })
--- print(roots[1], errors[2])
--- pool:close()
--- ```
---@param work (fun(item: any): any)|"fft"|"search"|"sleep"|"sort" # A function, which travels with what it captures, or the name of a service.
---@param items any[] # The input of each task.
---@param options? replica.Pool.map.Options
---@return table
---@return table<integer, string>
function Pool:map(work, items, options) end

---@class replica.Pool.submit.Options
---@field mode? "adaptive"|"fast"|"resilient" # "adaptive" adds copies where a task's resilience index calls for them and slots are spare. "fast" runs one copy. "resilient" runs copies until two workers agree. Default: "adaptive".
---@field target? number # In adaptive mode, the wanted chance that some copy of a task survives. Default: 0.99.
---@field timeout? number|string # The longest that one attempt may take. After three that time out, the task fails.
---@field same? fun(a: any, b: any): boolean # In resilient mode, says whether two results agree, in place of comparing their contents. It runs in the manager.
---@field copies? integer|(fun(task: table, workers: table[]): integer) # How many copies a task starts with, or a policy that says so and runs in the manager. It sees a task's index, item, runtime, mttf, resilience, survival, losses and remaining, and each capable worker's name, host, slots, cores, load, completed, failures, mttf and survival.
---@field needs? { cores?: integer, memory?: integer|string, gpus?: integer } # The least that a worker must have.
---@field id? string # A name for the job. Submitting the same job under it again starts nothing new.
---@field seed? integer # Decides, with a task's index, its math.random stream. Default: 1.

--- Is like map, but gives the job as soon as it is safe in the log.
---
--- ```lua
--- local pool = replica.start{ workers = 1 }
--- local job = pool:submit("sort", { { 3, 1, 2 } })
--- print(job.id, table.concat(job:wait()[1], " "))
--- pool:close()
--- ```
---@param work (fun(item: any): any)|"fft"|"search"|"sleep"|"sort" # A function, which travels with what it captures, or the name of a service.
---@param items any[] # The input of each task.
---@param options? replica.Pool.submit.Options
---@return replica.Job
function Pool:submit(work, items, options) end

--- Finds a job again, be it running or done.
---@param id string # The job's id.
---@return replica.Job
function Pool:job(id) end

--- Lists the jobs: id, state, service, mode, tasks, done, errors, runtime (of a task), submitted, elapsed.
---@return frame.Frame
function Pool:jobs() end

--- Lists the workers. The columns are name, state, host, pid, slots, completed, failures, outvoted, mttf, cores, frequency, memory, gpus, load, free_memory, uptime and throughput (tasks a second).
---@return frame.Frame
function Pool:workers() end

--- Lists the attempts that have ended: job, task, worker, start, finish, runtime, outcome.
---@param id? string # Keeps only the attempts of this job.
---@return frame.Frame
function Pool:log(id) end

--- Lists what the workers offer. "lua" stands for functions.
---@return string[]
function Pool:services() end

--- Forgives a worker the votes that it has lost, so that it gets tasks again.
---@param name string # The worker's name.
function Pool:trust(name) end

--- Ends a pool that was started here, or leaves one that was joined. Unfinished jobs stay in the log.
function Pool:close() end

--- Tasks that were submitted together.
---@class replica.Job
---@field id string # The name by which pool:job finds it.
---@field tasks number # How many tasks it has.
---@field done integer # How many have a result or an error by now.
---@field state "arriving"|"running"|"done"|"stopped" # Where it stands by now.
local Job = {}

--- Gives the results by index and the errors by index, once all are there. Ctrl-C leaves the job running.
---@return table
---@return table<integer, string>
function Job:wait() end

--- Stops the job, unless it is done.
function Job:cancel() end

return replica
