-- Replay a fault log, such as InfiniteHBD's (Shou and others), and set it beside the laws fitted to it.
local args = cli.parse({
  about = "Run one workload under a log of faults, and under the laws fitted to that log.",
  out = false,
  flags = {
    { name = "file", type = "file", positional = true, help = "events with node_id, event_time (days) and event_type" },
    { name = "nodes", type = "count", default = 400, help = "the nodes watched, with those that never failed" },
  },
})
local DAY = patina.seconds("1d")

--- Pairs each fault's start with its end. Faults of one node that overlap make one outage.
---@param path string
---@return frame.Frame outages with the columns node, time and repair
local function read_events(path)
  local nodes, count, rows = {}, 0, {}
  for event in frame.read(path):sort("event_time"):rows() do
    if not nodes[event.node_id] then
      count = count + 1
      nodes[event.node_id] = { number = count, faults = 0 }
    end
    local node, time = nodes[event.node_id], event.event_time * DAY
    node.faults = node.faults + (event.event_type == "fault_start" and 1 or -1)
    assert(node.faults >= 0, ("a fault of %s ends before it starts"):format(event.node_id))
    node.since = node.since or time
    if node.faults == 0 then
      rows[#rows + 1] = { node = node.number, time = node.since, repair = time - node.since }
      node.since = nil
    end
  end
  for id, node in pairs(nodes) do
    assert(node.faults == 0, ("a fault of %s never ends"):format(id))
  end
  return frame.new(rows, { units = { time = "s", repair = "s" } }):sort("time")
end

---@return frame.Frame outages
local function synthetic_outages()
  print("No file was given, so this log is synthetic.")
  local random, time, rows = stats.random(1), 0, {}
  for i, gap in ipairs(resilience.weibull({ shape = 0.63, mttf = "14h" }):draw(200)) do
    time = time + gap
    rows[i] = { node = random:integer(1, args.nodes), time = time, repair = random:exponential("2d") }
  end
  return frame.new(rows, { units = { time = "s", repair = "s" } })
end

local outages = args.file and read_events(args.file) or synthetic_outages()
local span, repair = outages:col("time"):max(), outages:col("repair"):mean()
print(("%d outages in %s, %s long on average"):format(#outages, patina.format(span, "s"), patina.format(repair, "s")))

local uptimes = resilience.uptimes(outages, { nodes = args.nodes, from = 0 })
local weibull, exponential = resilience.fit(uptimes), resilience.fit(uptimes, { law = "exponential" })
print(weibull)

local jobs = workload.generate({ model = "poisson", jobs = 2000, nodes = args.nodes, load = 0.7 })
jobs = jobs:repeated(math.ceil(span / jobs[#jobs].submit)):window(0, span)

local rows = {}
for i, case in ipairs({
  { name = "none" },
  { name = "the log", failures = outages },
  { name = "its Weibull law", failures = { law = weibull, repair = repair, age = 0 } },
  { name = "its exponential law", failures = { law = exponential, repair = repair } },
}) do
  local result = sim.run({ workload = jobs, nodes = args.nodes, failures = case.failures })
  rows[i] = { from = case.name, failures = result.failures, lost = result.lost_node_time, mean_wait = result.mean_wait }
end
print(frame.new(rows, { columns = { "from", "failures", "lost" }, units = { lost = "node·s", mean_wait = "s" } }))
