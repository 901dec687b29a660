-- Options that meet at an edge, each worked out by hand.

local function column(rows, name)
  local values = {}
  for i = 1, #rows do
    values[i] = rows[i][name]
  end
  return values
end

local profiles = power.fit(frame.new({
  { app = "a", cap = 100, power = 100, time = 20 },
  { app = "a", cap = 200, power = 200, time = 10 },
}))

test("a job that a cap slows does no more work, and wears as at the lower frequency", function()
  local model = aging.exponential({ alpha = 3, fstar = 2, lifetime = "5y" })
  local result = sim.run({
    workload = workload.new({ { submit = 0, size = 1, runtime = 100, app = "a" } }),
    machine = machine.new({ nodes = 1, frequency = 2, aging = model }),
    profiles = profiles,
    cap = 100,
  })
  expect.near(result.makespan, 200)
  expect.near(result.work, 200)
  expect.near(result.nodes[1].work, 200)
  expect.near(result.lifetime_work / model:work(1), 1)
  expect.near(result.lifetime_speed, 1)
end)

test("a job that no choice of its nodes keeps within the budget is rejected, and blocks nobody", function()
  local mixed = machine.new({
    groups = { { name = "cpu", nodes = 2, busy_power = 100 }, { name = "gpu", nodes = 2, busy_power = 300 } },
  })
  local jobs = workload.new({
    { submit = 0, size = 4, runtime = 9, partition = "all" },
    { submit = 1, size = 3, runtime = 9, partition = "all" },
    { submit = 2, size = 2, runtime = 9, partition = "gpu" },
    { submit = 3, size = 1, runtime = 9, partition = "gpu" },
  })
  local options = { workload = jobs, machine = mixed, budget = 500, scheduler = "fcfs" }
  expect.equal(column(sim.run(options).jobs, "state"), { "rejected", "completed", "completed", "completed" })
  options.partitions = { all = { "cpu", "gpu" }, gpu = "gpu" }
  expect.equal(column(sim.run(options).jobs, "state"), { "rejected", "completed", "rejected", "completed" })
end)

test("a worn-out node that an eviction frees dies before another job can have it", function()
  local model = aging.exponential({ alpha = 3, fstar = 1, lifetime = 10 })
  local result = sim.run({
    workload = workload.new({ { submit = 0, size = 2, runtime = 99 }, { submit = 1, size = 1, runtime = 5 } }),
    machine = machine.new({ nodes = 2, busy_power = 100, aging = model }),
    budget = { { at = 0, watts = 200 }, { at = 50, watts = 100 } },
  })
  expect.equal({ result.deaths, result.first_death, result.rejected }, { 2, 50, 2 })
end)

test("stop.alive = 0 follows a machine until no job fits", function()
  local model = aging.exponential({ alpha = 3, fstar = 1, lifetime = 95 })
  local result = sim.run({
    workload = workload.new({ { submit = 0, size = 2, runtime = 10 } }):repeated(),
    machine = machine.new({ nodes = 3, aging = model }),
    idle_wear = false,
    backlog = 2,
    stop = { alive = 0 },
  })
  expect.equal({ result.completed, result.deaths, result.makespan }, { 10, 2, 100 })
end)

test("a log of failures takes durations as text", function()
  local options = { workload = workload.new({ { submit = 0, size = 1, runtime = "2h" } }), nodes = 1 }
  options.failures = frame.new({ { node = 1, time = "1h", repair = "30m" } })
  expect.equal(sim.run(options).makespan, 3.5 * 3600)
  options.failures = frame.new({ { node = 1, time = "noon", repair = 0 } })
  expect.error('column "time", row 1', sim.run, options)
end)

test("a cached frequency may walk its nodes", function()
  local function mean(nodes)
    local sum = 0
    for i = 1, #nodes do
      sum = sum + nodes[i].fstar
    end
    return sum / #nodes
  end
  local function frequencies(rule)
    local jobs = workload.generate({ model = "poisson", jobs = 50, nodes = 12 })
    return column(
      sim.run({ workload = jobs, machine = aging.machine({ nodes = 12 }), frequency = rule }).jobs,
      "frequency"
    )
  end
  expect.equal(frequencies(policy.cached(mean)), frequencies("arith"))
end)

test("policies read the workload's columns that are named like the fields they set", function()
  local row = { submit = 0, size = 1, runtime = 8, app = "a", state = "TIMEOUT" }
  row.cap, row.frequency, row.copies, row.estimate = 100, 0.5, 2, 3
  local seen
  local result = sim.run({
    workload = workload.new({ row }),
    nodes = 2,
    profiles = profiles,
    cap = function(job) return job.cap end,
    frequency = function(_, job) return job.frequency end,
    replicas = function(job) return job.copies end,
    estimate = function(job) return job.estimate end,
    on = { start = function(event) seen = { event.job.expected_end, event.job.state, event.job.recorded_state } end },
  })
  expect.equal({ result.makespan, #result.spans }, { 32, 2 })
  expect.equal(seen, { 12, "running", "TIMEOUT" })
end)

test("a placement that gives a list gets the first nodes of it", function()
  local result = sim.run({
    workload = workload.new({ { submit = 0, size = 2, runtime = 1 } }),
    nodes = 3,
    scheduler = "fcfs",
    place = function(_, free) return { free[3], free[2], free[1] } end,
  })
  expect.equal(result.jobs[1].nodes, "2-3")
end)

test("a built-in policy that takes values prints by its name, and can be given another", function()
  expect.equal(tostring(policy.price(0.5)), "policy price 0.5")
  expect.equal(tostring(coroutine.wrap(policy.price)(1, { max = 3 })), "policy price 1 up to 3 GHz")
  local result = sim.run({
    workload = workload.new({ { submit = 0, size = 3, runtime = 1 } }),
    machine = aging.machine({ nodes = 3 }),
    frequency = policy.named("cheap", policy.price(0.5)),
  })
  expect.equal(result.settings.frequency, "cheap")
end)
