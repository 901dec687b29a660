--- Schedulers. Each is called once a pass, and starts whichever jobs it likes.
local scheduler = {}

--- Starts the head of the queue for as long as it fits, and gives the job that is left there.
---@param s sim.Simulation
---@return sim.Job?
local function start_in_order(s)
  local head = s.head
  while head and head.need <= s.free_count do
    local quote = s:quote(head)
    if not (quote and quote.fits) then
      break
    end
    s:start(head)
    head = s.head
  end
  return head
end

--- Whether any waiting job is small enough for the free nodes.
---@param s sim.Simulation
---@return boolean
local function could_backfill(s) return s.queued > 1 and s:candidates()() ~= nil end

--- Finds the shadow time: the earliest expected end by which the head has its nodes and its watts.
---@param s sim.Simulation
---@param head sim.Job
---@return number shadow
---@return integer spare_nodes what the head leaves over at that time
---@return number spare_watts
local function reserve(s, head)
  local shadow, nodes, watts = s.now, s.free_count - head.need, math.huge
  local quote = s.budget and s:quote(head, s.nodes)
  if quote then
    shadow, watts = s:opening(quote)
    watts = watts * (1 + 1e-10) - s.power - quote.watts -- forgives rounding, as the simulator does
  end
  for _, job in ipairs(s.running) do
    local ending = job.expected_end
    if ending > shadow then
      if nodes >= 0 and watts >= 0 then
        break
      end
      shadow = ending
    end
    nodes = nodes + job.held
    if quote then
      watts = watts + job.watts
    end
  end
  return (nodes >= 0 and watts >= 0) and shadow or math.huge, nodes, watts
end

---@param s sim.Simulation
function scheduler.fcfs(s) start_in_order(s) end

--- A job may jump the queue if it ends by the shadow time, or keeps within what the head leaves spare.
---@param s sim.Simulation
function scheduler.easy(s)
  local head = start_in_order(s)
  if not (head and could_backfill(s)) then
    return
  end
  local shadow, nodes, watts = reserve(s, head)
  for job in s:candidates(shadow, nodes) do
    local quote = job ~= head and s:quote(job)
    if quote and quote.fits then
      if quote.expected_end <= shadow then
        s:start(job)
      elseif job.need <= nodes and quote.watts <= watts then
        nodes, watts = nodes - job.need, watts - quote.watts
        s:start(job)
      end
    end
  end
end

--- Like reserve, but names the head's nodes. If the placement refuses them, it waits for further jobs to end.
---@param s sim.Simulation
---@param head sim.Job
---@return number shadow
---@return sim.NodeSet reserved
---@return number spare_watts
local function reserve_nodes(s, head)
  local shadow, _, watts = reserve(s, head)
  local coming, running, i = s.free, s.running, 1
  local counted = shadow -- the watts of the jobs that end by then
  while shadow < math.huge do
    while running[i] and running[i].expected_end <= shadow do
      coming = coming + running[i].nodes * s.nodes
      watts = watts + (running[i].expected_end > counted and running[i].watts or 0)
      i = i + 1
    end
    local quote = s:quote(head, coming)
    if quote then
      return shadow, quote.nodes, watts
    end
    shadow = running[i] and running[i].expected_end or math.huge
  end
  return shadow, coming:first(0), watts
end

--- A job may jump the queue if it ends by the shadow time, or keeps off the reserved nodes.
---@param s sim.Simulation
scheduler["easy-nodes"] = function(s)
  local head = start_in_order(s)
  if not (head and could_backfill(s)) then
    return
  end
  local shadow, reserved, watts = reserve_nodes(s, head)
  for job in s:candidates(shadow, #(s.free - reserved)) do
    for _, nodes in ipairs(job ~= head and { s.free, s.free - reserved, s.free * reserved } or {}) do
      local quote = s:quote(job, nodes)
      local in_time = quote and quote.expected_end <= shadow
      if quote and quote.fits and (in_time or #(quote.nodes * reserved) == 0 and quote.watts <= watts) then
        watts = watts - (in_time and 0 or quote.watts)
        s:start(job, { nodes = quote.nodes })
        break
      end
    end
  end
end

scheduler.conservative = require("policy.conservative")

--- Starts each job when the log says it started, or as soon after as it fits.
---@param s sim.Simulation
function scheduler.recorded(s)
  local queue = s.queue
  table.sort(
    queue,
    function(a, b)
      return a.recorded_start < b.recorded_start or a.recorded_start == b.recorded_start and a.index < b.index
    end
  )
  for _, job in ipairs(queue) do
    if job.recorded_start > s.now then
      return s:wake(job.recorded_start)
    end
    local quote = s:quote(job)
    if quote and quote.fits then
      s:start(job)
    end
  end
end

return scheduler
