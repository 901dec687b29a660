--- Conservative backfilling: every job books a start when it arrives, and a booking only ever moves forward.

---@class policy.Booking
---@field from number
---@field to number
---@field nodes integer

---@alias policy.Plan table<sim.Job, policy.Booking>

--- A moment after a time. A job of length 0, or one that is overdue, still needs its nodes for that long.
---@param time number
---@return number
local function just_after(time)
  local _, exponent = math.frexp(time)
  return time + (time == 0 and 2 ^ -1074 or 2 ^ (exponent - 53))
end

--- How many nodes are booked at a time.
---@param plan policy.Plan
---@param time number
---@return integer
local function booked(plan, time)
  local nodes = 0
  for _, booking in pairs(plan) do
    nodes = nodes + (booking.from <= time and time < booking.to and booking.nodes or 0)
  end
  return nodes
end

--- The load can only rise where a booking begins, so those are the times to look at.
---@param plan policy.Plan
---@param wanted policy.Booking
---@param capacity integer
---@return boolean
local function fits(plan, wanted, capacity)
  for _, other in pairs(plan) do
    if other.from > wanted.from and other.from < wanted.to and booked(plan, other.from) + wanted.nodes > capacity then
      return false
    end
  end
  return booked(plan, wanted.from) + wanted.nodes <= capacity
end

--- Books a job at the earliest time at which it fits: now, or when some other booking ends.
---@param s sim.Simulation
---@param plan policy.Plan
---@param job sim.Job
---@param capacity integer
local function book(s, plan, job, capacity)
  plan[job] = nil
  local duration, times = s:quote(job, s.nodes).duration, { s.now }
  for _, other in pairs(plan) do
    times[#times + 1] = math.max(other.to, s.now)
  end
  table.sort(times)
  for _, time in ipairs(times) do
    local booking = { from = time, to = math.max(time + duration, just_after(time)), nodes = job.need }
    if fits(plan, booking, capacity) then
      plan[job] = booking
      return
    end
  end
  plan[job] = { from = math.huge, to = math.huge, nodes = job.need } -- too many nodes are down
end

--- After an upset, books all jobs anew, in the order of their old bookings.
---@param s sim.Simulation
---@param old policy.Plan
---@param capacity integer
---@return policy.Plan
local function replan(s, old, capacity)
  local plan, waiting = {}, {}
  for _, job in ipairs(s.running) do
    plan[job] = { from = job.start, to = math.max(job.expected_end, just_after(s.now)), nodes = job.held }
  end
  for place, job in ipairs(s.queue) do
    waiting[#waiting + 1] = old[job] and { job = job, from = old[job].from, place = place } or nil
  end
  table.sort(waiting, function(a, b) return a.from < b.from or a.from == b.from and a.place < b.place end)
  for _, entry in ipairs(waiting) do
    book(s, plan, entry.job, capacity)
  end
  return plan
end

--- Deletes the bookings of the jobs that have ended, and says whether there were any.
---@param plan policy.Plan
---@return boolean
local function drop_ended(plan)
  local any = false
  for job in pairs(plan) do
    if job.state ~= "queued" and job.state ~= "running" then
      plan[job], any = nil, true
    end
  end
  return any
end

---@param s sim.Simulation
return function(s)
  local plan, queue, capacity = s.memory.plan or {}, s.queue, s.free_count
  for _, job in ipairs(s.running) do
    capacity = capacity + job.held
  end
  if s.upset then
    plan = replan(s, plan, capacity)
  elseif drop_ended(plan) then
    for _, job in ipairs(queue) do
      if plan[job] and plan[job].from > s.now then
        book(s, plan, job, capacity)
      end
    end
  end
  for _, job in ipairs(queue) do
    if not plan[job] then
      book(s, plan, job, capacity)
    end
  end
  for _, job in ipairs(queue) do
    if plan[job].from <= s.now then
      s:start(job)
    end
  end
  s.memory.plan = plan
end
