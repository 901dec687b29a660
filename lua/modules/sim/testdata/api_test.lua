local function jobs(rows)
  local list = {}
  for i, row in ipairs(rows) do
    list[i] =
      { submit = row[1], size = row[2], runtime = row[3], limit = row[4], partition = row.on, state = row.state }
  end
  return workload.new(list)
end

local function column(rows, name)
  local values = {}
  for i = 1, #rows do
    values[i] = rows[i][name] == nil and "-" or rows[i][name]
  end
  return values
end

-- Job 2 heads the queue from 1 to 100. Job 3 would delay it, and job 4 backfills.
local four = jobs({ { 0, 2, 100 }, { 1, 4, 50 }, { 2, 2, 200 }, { 3, 2, 90 } })

test("the figures of a small run, worked out by hand", function()
  local result = sim.run({ workload = four, nodes = 4 })
  expect.equal(column(result.jobs, "start"), { 0, 100, 150, 3 })
  expect.equal(column(result.jobs, "nodes"), { "1-2", "1-4", "1-2", "3-4" })
  expect.equal({ result.makespan, result.max_wait, result.mean_wait }, { 350, 148, (99 + 148) / 4 })
  expect.near(result.utilization, (200 + 200 + 400 + 180) / (4 * 350))
  expect.near(result.mean_slowdown, (1 + 149 / 50 + 348 / 200 + 1) / 4)
  expect.equal({ result.energy, result.deaths, result:summary().completed }, { nil, nil, 4 })
  expect.equal(column(result.timeline, "time"), { 0, 1, 2, 3, 93, 100, 150, 350 })
  expect.equal(column(result.timeline, "queued"), { 0, 1, 2, 2, 2, 1, 0, 0 })
  expect.equal(column(result.nodes, "busy_time"), { 350, 350, 140, 140 })
  expect.equal(sim.run({ workload = four, nodes = 4, measure = { from = 1, to = 2 } }).mean_wait, 99)
end)

test("explaining a wait", function()
  local result = sim.run({ workload = four, nodes = 4 })
  expect.equal(result:explain(2)[1], { from = 1, to = 100, reason = "nodes", blocker = 1 })
  expect.equal(column(result:explain(3), "reason"), { "reservation", "nodes", "reservation", "nodes" })
  expect.equal(column(result:explain(3), "blocker"), { 2, 4, 2, 2 })
  expect.equal(#result:explain(1), 0)
  expect.equal(sim.run({ workload = four, nodes = 4, scheduler = "fcfs" }):explain(4)[1].reason, "queue")
  expect.contains(sim.run({ workload = four, nodes = 3 }):explain(2)[1].reason, "more nodes than there are")
  local hungry = machine.new({ nodes = 8, idle_power = 0, busy_power = 100 })
  expect.equal(sim.run({ workload = four, machine = hungry, budget = 500 }):explain(2)[1].reason, "power")
  expect.error("there is no job 5", result.explain, result, 5)
end)

test("a result opens again as it was saved", function()
  patina.save("run.patina", sim.run({ workload = four, nodes = 4 }))
  expect.equal(column(patina.load("run.patina"):explain(3), "blocker"), { 2, 4, 2, 2 })
end)

test("writing a result, with Batsim's columns", function()
  sim.run({ workload = jobs({ { 0, 2, 90, 60, state = "X" }, { 0, 1, 10 }, { 0, 9, 1 } }), nodes = 2 }):write("out")
  expect.equal(
    expect.read("out/out_jobs.csv"),
    "job_id,workload_name,profile,submission_time,requested_number_of_resources,requested_time,success,final_state,"
      .. "starting_time,execution_time,finish_time,waiting_time,turnaround_time,stretch,allocated_resources,"
      .. "consumed_energy,metadata\n"
      .. "1,w0,1,0,2,60,0,COMPLETED_WALLTIME_REACHED,0,60,60,0,60,1,0-1,-1,\n"
      .. "2,w0,2,0,1,10,1,COMPLETED_SUCCESSFULLY,60,10,70,60,70,7,0,-1,\n"
      .. "3,w0,3,0,9,1,0,REJECTED,,,,,,,,-1,\n"
  )
  expect.equal(frame.read("out/jobs.csv")[1].recorded_state, "X")
  expect.contains(expect.read("out/settings.json"), '"scheduler": "easy"')
end)

test("stepping, and looking around", function()
  local s = sim.new({ workload = four, nodes = 4 })
  expect.equal({ s:step(), s.now, #s.running }, { true, 0, 1 })
  s:advance(10)
  expect.equal(column(s.running, "expected_end"), { 93, 100 })
  expect.equal({ s.head.index, s.queued, #s.free, s.nodes[3].busy_time }, { 2, 2, 0, 7 })
  expect.equal({ s:quote(s.head), s:quote(s.head, s.nodes).fits }, { nil, false })
  expect.contains(s, "2 queued, 2 running")
  expect.error("only a scheduler", s.evict, s, s.running[1])
  expect.error("between now", s.advance, s, 5)
  expect.equal({ s:finish().makespan, s.over, s:step() }, { 350, true, false })
end)

test("node sets", function()
  local all = sim.new({ workload = four, machine = aging.machine({ nodes = 9 }), node_order = "cooling" }).free
  expect.equal(column(all:first(4):list(), "id"), { 3, 6, 9, 2 })
  expect.equal({ #(all - all:group(1)), #(all:first(4) * all:group(2)), #(all:group(1) + { all[1] }) }, { 6, 1, 4 })
  expect.equal({ all:min("fstar"), all:max("id"), all:sum("health"), all:first(0):mean("id") }, { 1.5, 9, 9, nil })
  expect.near(all:first(4):quantile("fstar", 0.25), 2.375)
  expect.equal(select(2, all:first(4):models()), { 1, 3 })
  expect.equal(all:first(3) == all:group(3) and all[1] == all:group(3)[1] and not all:group(1):contains(all[1]), true)
  local function odd(node) return node.id % 2 == 1 end
  expect.equal(tostring(all:where(odd)), "5 nodes {1 3 5 7 9}")
  expect.error('did you mean "fstar"', all.mean, all, "fsatr")
end)

test("a cached policy is asked once", function()
  local calls = {}
  local function counted(option)
    return policy.cached(function()
      calls[option] = (calls[option] or 0) + 1
      return 1
    end)
  end
  local options = { workload = four, nodes = 4 }
  for _, option in ipairs({ "queue_order", "node_order", "frequency" }) do
    options[option] = counted(option)
  end
  sim.run(options)
  expect.equal(calls, { queue_order = 4, node_order = 4, frequency = 2 })
end)

test("further keys break ties", function()
  local function narrow_then_long(job) return job.size, -job.limit end
  local queue = jobs({ { 0, 2, 1 }, { 0, 1, 2 }, { 0, 1, 3 }, { 0, 1, 3 } })
  expect.equal(
    column(sim.run({ workload = queue, nodes = 2, queue_order = narrow_then_long }).jobs, "start"),
    { 5, 3, 0, 0 }
  )
end)

test("retuning, evicting, rejecting and waking", function()
  local result = sim.run({
    workload = jobs({ { 0, 1, 100 }, { 0, 1, 5 } }),
    nodes = 1,
    scheduler = function(s)
      if s.now == 0 then
        s:start(s.head)
        s:reject(s.head, "not today")
        s:wake(10)
        s:wake(20)
      elseif s.now == 10 then
        s:evict(s.running[1])
        s:start(s.head)
      elseif s.now == 20 then
        s:retune(s.running[1], { frequency = 2 })
      end
    end,
  })
  expect.equal(column(result.spans, "to"), { 10, 20, 65 })
  expect.equal(column(result.spans, "outcome"), { "evicted", "retuned", "completed" })
  expect.equal({ result.lost_node_time, result.jobs[1].attempts, result.jobs[2].reason }, { 10, 2, "not today" })
end)

test("observers hear of events in order, and may keep them", function()
  local events = {}
  local function keep(event) events[#events + 1] = event end
  sim.run({
    workload = jobs({ { 0, 2, 10 } }),
    nodes = 2,
    failures = frame.new({ { node = 2, time = 4, repair = 1 } }),
    on = { start = keep, finish = keep, fail = keep },
  })
  expect.equal(column(events, "time"), { 0, 4, 5, 15 })
  expect.equal(column(events, "state"), { "running", "queued", "running", "completed" })
  expect.equal({ #events[1].nodes, events[2].nodes[1].id, events[1].job == events[4].job }, { 2, 2, true })
  expect.equal({ events[4].job.start, events[4].job.finish, events[4].job.attempts }, { 0, 15, 2 })
end)

test("a backlog ignores submission times, and a stop leaves jobs unfinished", function()
  local endless = jobs({ { 0, 1, 10 }, { 500, 1, 20 } }):repeated()
  local result = sim.run({ workload = endless, nodes = 1, backlog = 2, stop = { time = 45 } })
  expect.equal(column(result.jobs, "submit"), { 0, 0, 0, 10, 30, 40 })
  expect.equal({ result.completed, result.unfinished, result.utilization }, { 3, 3, 1 })
end)

test("partitions have a head each, and may overlap", function()
  local result = sim.run({
    workload = jobs({
      { 0, 3, 10, on = "all" },
      { 0, 2, 5, on = "gpu" },
      { 0, 1, 5, on = "gpu" },
      { 0, 1, 1, on = "x" },
    }),
    machine = machine.new({ groups = { { name = "cpu", nodes = 2 }, { name = "a100", nodes = 2 } } }),
    partitions = { all = { "cpu", "a100" }, gpu = "a100" },
  })
  expect.equal(column(result.jobs, "start"), { 0, 10, 0, "-" })
  expect.equal(column(result.jobs, "nodes"), { "1-3", "3-4", "4", "-" })
  expect.warning("names no partition")
end)

test("the recorded schedule, and its late jobs", function()
  local log = four:with("recorded_start", function(job) return ({ 5, 300, 20, 30 })[job.index] end)
  expect.equal(
    column(sim.run({ workload = log, nodes = 4, scheduler = "recorded" }).jobs, "start"),
    { 5, 300, 20, 105 }
  )
  expect.warning("1 job started later than recorded")
end)

test("a run stops at the first death, or at the last", function()
  local groups = {}
  for i, lifetime in ipairs({ 1000, 3000 }) do
    groups[i] = { nodes = 1, aging = aging.exponential({ alpha = 3, fstar = 1, lifetime = lifetime }) }
  end
  local options =
    { workload = jobs({ { 0, 1, 10 } }):repeated(), machine = machine.new({ groups = groups }), backlog = 2 }
  for alive, deaths in pairs({ [1] = 1, [0] = 2 }) do
    options.stop = { alive = alive }
    expect.equal(sim.run(options).deaths, deaths)
  end
end)

test("failures may be a bare law, or a log with durations as text", function()
  local long, law = jobs({ { 0, 1, 9000 } }), resilience.exponential({ mttf = 4000 })
  local bare = sim.run({ workload = long, nodes = 1, failures = law })
  expect.equal(bare:summary(), sim.run({ workload = long, nodes = 1, failures = { law = law } }):summary())
  local log = frame.new({ { node = 1, time = "2h", repair = "10m" } })
  expect.equal(sim.run({ workload = long, nodes = 1, failures = log }).makespan, 7200 + 600 + 9000)
end)
