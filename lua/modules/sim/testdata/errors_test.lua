-- No policy can hang a run or crash the process, and each mistake is named with its place.

local three = workload.new({
  { submit = 0, size = 1, runtime = 9 },
  { submit = 0, size = 1, runtime = 2 },
  { submit = 5, size = 2, runtime = 4 },
})
local aged = aging.machine({ nodes = 3 })
local powered = machine.new({ nodes = 2, idle_power = 10, busy_power = 100 })

local function refuses(text, options)
  test(text, function()
    options.workload = options.workload or three
    options.nodes = not options.machine and (options.nodes or 2) or nil
    expect.error(text, sim.run, options)
  end)
end

local function giving(...)
  local values, count = { ... }, select("#", ...)
  return function() return unpack(values, 1, count) end
end

refuses('did you mean "scheduler"', { schedular = "easy" })
refuses('did you mean "conservative"', { scheduler = "conservativ" })
refuses("the queue_order function, for job 1 at time 0: key 1 must be a number", { queue_order = giving(0 / 0) })
refuses("key 2 must be a number", { queue_order = giving(1, "a") })
refuses("gave nothing", { queue_order = giving() })
refuses('the node_order function "mine", for node 1', { node_order = policy.named("mine", giving({})) })
refuses("for node 1: key 1", { node_order = policy.cached(giving(true)) })
for _, frequency in ipairs({ 0, -1, math.huge, 0 / 0, "fast" }) do
  refuses(
    "the frequency function, for job 1 at time 0: its result must be a positive",
    { frequency = giving(frequency) }
  )
end
refuses("above the machine's max_frequency", { machine = aged, frequency = giving(3.5) })
refuses("above the machine's max_frequency", { machine = aged, frequency = 3.5 })
refuses("the estimate function, for job 1", { estimate = giving(-1) })
refuses("the replicas function, for job 1", { replicas = giving(1.5) })
refuses("the interval function, for job 1", { checkpoint = { cost = 1, interval = giving(0) } })
refuses("limit of 1e+15 s", { frequency = 1e-300 })

refuses('use scheduler "easy-nodes" or "fcfs"', { place = giving(nil) })
refuses("backfill_order has no part", { scheduler = "fcfs", backfill_order = "shortest" })
refuses("must know a job's speed", { scheduler = "conservative", machine = aged, frequency = "parallel" })
refuses("cannot keep a budget", { scheduler = "conservative", machine = powered, budget = 100 })
refuses("a budget needs power", { budget = 100 })
refuses("carbon needs an intensity", { carbon = {} })
refuses("a cap needs profiles", { cap = 100 })
refuses("needs an aging model with an optimal frequency", { frequency = "parallel" })
refuses('needs a column "user"', { queue_order = "fairshare" })
refuses('"daly" needs failures', { checkpoint = { cost = 1 } })
refuses("needs a stop", { workload = three:repeated() })
refuses("no node would ever die", { stop = { alive = 0.5 } })
refuses("must come after step 1", { machine = powered, budget = { { at = 5, watts = 1 }, { at = 5, watts = 2 } } })
refuses("must be a number from 1 to 2", { failures = frame.new({ { node = 3, time = 1, repair = 1 } }) })
refuses("cannot be cached", { scheduler = policy.cached(giving()) })
refuses("rule for frequency, not for cap", { cap = policy.price(1) })

local function reading(argument, field)
  return policy.cached(function(...) return select(argument, ...)[field] end)
end
refuses("may not read s.now", { queue_order = reading(2, "now") })
refuses("may not read job.state", { queue_order = reading(1, "state") })
refuses("may not read node.health", { node_order = reading(1, "health") })
refuses("may not read job.size", { frequency = reading(2, "size") })
for _, field in ipairs({ "id", "health" }) do
  refuses("may not read node." .. field, { frequency = policy.cached(function(nodes) return nodes[1][field] end) })
end

local function scheduling(text, decide, options)
  options = options or {}
  options.scheduler = decide
  refuses(text, options)
end

scheduling("the scheduler function at time 0", function() error("mine") end)
scheduling("cannot start job 1 at time 0: it is running", function(s)
  local job = s.head
  s:start(job)
  s:start(job)
end)
scheduling("cannot start job 2 at time 0: nodes 1 are not free", function(s)
  local node = s.free:first(1)
  s:start(s.head, { nodes = node })
  s:start(s.head, { nodes = node })
end)
scheduling("it needs 3 nodes and there are 2", function(s) s:start(s.head, { copies = 3 }) end)
scheduling("would break the power budget", function(s) s:start(s.head) end, { machine = powered, budget = 50 })
scheduling("cannot evict job 1 at time 0: it is queued", function(s) s:evict(s.head) end)
scheduling("cannot retune job 1", function(s) s:retune(s.head, { frequency = 2 }) end)
scheduling("cannot wake at time 1", function(s) s:wake(s.now == 0 and 3 or 1) end)
scheduling("time does not advance", function(s) s:wake(s.now) end)
scheduling("goes on asking to wake", function(s) s:wake(s.now + 1) end)
scheduling("may not run its own simulation", function(s) s:finish() end)
scheduling("belongs to another simulation", function(s)
  sim.run({
    workload = three,
    nodes = 2,
    scheduler = function(inner) inner:start(s.head) end,
  })
end)

refuses("only a scheduler", {
  queue_order = function(job, s) s:start(job) end,
})
refuses("may not ask for a quote itself", {
  frequency = function(_, job, s) return s:quote(job).frequency end,
})
refuses("it gave 1 nodes, and the job needs 2", {
  scheduler = "fcfs",
  place = function(_, free) return free:first(1) end,
})
refuses("which are busy", {
  scheduler = "fcfs",
  place = function(_, _, s) return s.nodes:first(1) end,
})

test("simulations nest up to the limit", function()
  local one = three:slice(1, 1)
  local function nest(depth)
    return sim.run({
      workload = one,
      nodes = 1,
      estimate = function() return depth > 1 and nest(depth - 1) or 1 end,
    }).makespan
  end
  expect.error("nested more than 16 deep", nest, 17)
  expect.equal(nest(16), 9)
end)

test("a refused decision changes nothing, so a scheduler may catch it", function()
  local result = sim.run({
    workload = three,
    nodes = 2,
    scheduler = function(s)
      for _, job in ipairs(s.queue) do
        pcall(s.start, s, job)
      end
    end,
  })
  expect.equal({ result.completed, result.makespan }, { 3, 13 })
end)

test("a job that is evicted for ever is given up", function()
  local result = sim.run({
    workload = three:slice(1, 1),
    nodes = 1,
    scheduler = function(s)
      while s.head do
        s:start(s.head)
        s:evict(s.running[1])
      end
    end,
  })
  expect.equal({ result.unfinished, result.jobs[1].attempts }, { 1, 100000 })
  expect.warning("checkpoints")
end)

test("neither failures nor a calendar keep a stuck run alive", function()
  local result = sim.run({
    workload = three,
    machine = powered,
    scheduler = giving(),
    failures = { law = resilience.exponential({ mttf = "9d" }), repair = "1d" },
    budget = power.schedule({ base = 500, { hours = { 17 }, watts = 100 } }),
  })
  expect.equal(result.unfinished, 3)
  expect.equal(result.timeline:col("time"):max() < patina.seconds("2y"), true)
  expect.warning("left unfinished")
end)

test("an endless backlog of jobs that cannot run ends", function()
  local wide = three:coarsen(1):with("size", giving(9)):repeated()
  expect.equal(sim.run({ workload = wide, nodes = 2, backlog = 5, stop = { time = 10 } }).rejected, 3)
end)
