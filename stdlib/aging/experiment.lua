--- What the aging studies share: a log fitted to the paper's machine, its batches, its settings and tables of gains.
---
--- The paper is Boëzennec, Dufossé, Pallez and Tremodeux, "Improving Supercomputer Usage with Aging Awareness".
local experiment = {}

local NODES = 384
local BATCH, FEWEST_BATCHES, SMALLEST_BATCH = 1000, 4, 50
local PREFILLED = 0.2 -- the share of a batch that waits at time 0
local SYNTHETIC_JOBS = 20000

--- A script's own flags, between those that name a log and those that say how to read it.
---@param own? table[] as for cli.parse
---@return table[]
function experiment.flags(own)
  local flags = {
    { name = "trace", type = "file", help = "a job log (see workload.read); without one the jobs are synthetic" },
    { name = "nodes", type = "count", help = "the size of the log's machine; else the log's word, or its widest job" },
  }
  for _, list in ipairs({
    own or {},
    {
      { name = "unit", choices = { "nodes", "cores", "gpus" }, help = "what sizes count; else the log's unit" },
      { name = "columns", list = true, help = "as in size=gpu_num, or all the names if there is no header" },
      { name = "dates", choices = { "dmy", "mdy" }, help = "the order in dates such as 03/04/2024" },
      { name = "speed", type = "positive", help = "a node's operations per second, for Batsim profiles" },
      { name = "seed", type = "integer", default = 1, help = "for all that is drawn at random" },
    },
  }) do
    for _, flag in ipairs(list) do
      flags[#flags + 1] = flag
    end
  end
  return flags
end

---@param args table<string, any>
---@return workload.Workload
local function read(args)
  local columns = {}
  for i, item in ipairs(args.columns or {}) do
    local field, name = item:match("^(.-)=(.+)$")
    columns[field or i] = name or item
  end
  return workload.read(args.trace, { columns = columns, unit = args.unit, dates = args.dates, speed = args.speed })
end

--- The jobs of --trace, with their sizes scaled to the paper's 384 nodes; or synthetic ones. It says what it did.
---@param args table<string, any> what cli.parse gave for experiment.flags
---@return workload.Workload
function experiment.jobs(args)
  if not args.trace then
    print("The jobs are synthetic, and like those of Mira. Give your own log with --trace FILE.")
    return workload.generate({ model = "mira", jobs = SYNTHETIC_JOBS, nodes = NODES, seed = args.seed })
  end
  local log = read(args)
  local capacity = args.nodes or log.capacity or log:frame():col("size"):max()
  local jobs = log:where(function(job) return job.runtime > 0 and job.size <= capacity end)
  if #jobs == 0 then
    error(("%s has no job that takes time and fits in %d %s"):format(args.trace, capacity, log.unit), 0)
  end
  local known = args.nodes or log.capacity
  print(("%s: %s jobs"):format(experiment.source(args), patina.format(#log)))
  if #jobs < #log then
    print(("Left out for taking no time or being wider than the machine: %s."):format(patina.format(#log - #jobs)))
  end
  print(
    ("Sizes are scaled by %d/%d and rounded up, so that the log's machine becomes the paper's."):format(NODES, capacity)
  )
  if not known then
    print("The log does not give its machine's size, so its widest job stands in; --nodes overrides that.")
  end
  return jobs:with("size", function(job) return math.ceil(job.size * NODES / capacity) end)
end

--- A name for the jobs, for the title of a figure.
---@param args table<string, any>
---@return string
function experiment.source(args) return args.trace and args.trace:match("[^/\\]*$") or "synthetic jobs" end

--- Lifetime work leaves out a node that ran nothing, so two runs could count different nodes. A moment's job on the
--- whole machine prevents that, and weighs nothing on a node that runs another.
---@param batch workload.Workload
---@return workload.Workload
local function on_every_node(batch)
  local opening = frame.new({ { submit = 0, size = NODES, runtime = 0.001, limit = 0.001 } })
  return workload.new(frame.concat(opening, batch:frame():select("submit", "size", "runtime", "limit")))
end

--- Cuts jobs into batches of 1,000 that start with 200 waiting. A short log gets smaller ones. It says what it did.
---@param jobs workload.Workload
---@param most? integer how many to keep; 50 if left out
---@return workload.Workload[]
function experiment.batches(jobs, most)
  local size = math.min(#jobs, BATCH, math.max(SMALLEST_BATCH, math.floor(#jobs / FEWEST_BATCHES)))
  local batches, narrow = jobs:slice(1, size * (most or 50)):batches(size), 0
  local waiting = math.ceil(size * PREFILLED)
  for i, batch in ipairs(batches) do
    batches[i] = batch:prefill(waiting)
    if batch:frame():col("size"):max() < NODES then
      batches[i], narrow = on_every_node(batches[i]), narrow + 1
    end
  end
  print(("Batches: %d, of %s jobs each, with %d waiting at the start."):format(#batches, patina.format(size), waiting))
  if narrow > 0 then
    print(("So that every node counts, %d without a job on the whole machine open with one of 1 ms."):format(narrow))
  end
  if #batches == 1 then
    print("One batch gives no intervals.")
  end
  return batches
end

---@class aging.Setting
---@field model? "exponential"|"polynomial"
---@field alpha? number 3 for the exponential model and 4 for the polynomial one, if left out
---@field spread? number how far the outer groups' fstar lies from the middle one's; 0.5 GHz if left out
---@field noise? number
---@field seed? integer

--- The machine of the paper's tables.
---@param setting? aging.Setting
---@return machine.Machine
function experiment.machine(setting)
  setting = setting or {}
  local spread = setting.spread or 0.5
  return aging.machine({
    nodes = NODES,
    model = setting.model,
    alpha = setting.alpha or setting.model == "polynomial" and 4 or 3,
    fstar = { 2 - spread, 2, 2 + spread },
    max_frequency = math.max(3, 2 + spread),
    calibration = "tables",
    noise = setting.noise,
    seed = setting.seed,
  })
end

--- Options for sim.run: those given, and the paper's for the rest.
---@param options table<string, any>
---@return table<string, any>
function experiment.options(options)
  local all = { scheduler = "easy-nodes", node_order = "cooling", overrun = "extend", idle_wear = false }
  for name, value in pairs(options) do
    all[name] = value
  end
  all.machine = all.machine or experiment.machine()
  return all
end

--- Runs with the paper's settings, unless the options say otherwise.
---@param options table<string, any> as for sim.run
---@return sim.Result
function experiment.run(options) return sim.run(experiment.options(options)) end

--- The most lifetime work that any schedule can get: that of each node at its own best frequency. With a price, as in
--- policy.price, it is the most at the speed that is given beside it.
---@param nodes machine.Machine
---@param price? number
---@return number work, number speed
function experiment.bound(nodes, price)
  local work, time = 0, 0
  for _, group in ipairs(nodes.groups) do
    local f = aging.parallel_frequency({ group.aging }, { 1 }, { price = price })
    work, time = work + group.nodes * group.aging:work(f), time + group.nodes * group.aging:mttf(f)
  end
  return work, work / time
end

---@param share number
---@param digits integer
---@return string
local function signed(share, digits)
  local text = ("%+." .. digits .. "f"):format(100 * share)
  return tonumber(text) == 0 and text:sub(2) or text
end

--- A relative change in per cent, with its interval unless that is too narrow to see: "+4.10% (+3.91, +4.30)".
---@param change { estimate: number?, low: number?, high: number? } a row of stats.compare
---@param digits? integer 2 if left out
---@return string
function experiment.change(change, digits)
  digits = digits or 2
  local text = change.estimate and signed(change.estimate, digits) .. "%" or "-"
  if change.low and change.high and signed(change.low, digits) ~= signed(change.high, digits) then
    return ("%s (%s, %s)"):format(text, signed(change.low, digits), signed(change.high, digits))
  end
  return text
end

--- Lays out the rows of stats.compare for reading, with a column for each metric.
---@param changes frame.Frame
---@param rows string|string[] the columns that tell the rows apart
---@return frame.Frame
function experiment.tabulate(changes, rows)
  local function cell(row) return experiment.change(row, row.metric == "lifetime_work" and 2 or 1) end
  return changes:with("change", cell):pivot({ rows = rows, columns = "metric", values = "change" })
end

return experiment
