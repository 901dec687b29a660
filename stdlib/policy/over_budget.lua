--- Responses to a draw that is over the budget.
local over_budget = {}

--- The job that started last, and of several the one that was submitted last.
---@param s sim.Simulation
---@return sim.Job?
local function newest(s)
  local latest ---@type sim.Job?
  for _, job in ipairs(s.running) do
    if not latest or job.start > latest.start or job.start == latest.start and job.index > latest.index then
      latest = job
    end
  end
  return latest
end

---@param s sim.Simulation
function over_budget.evict(s)
  while s.power > s.budget * (1 + 1e-10) and newest(s) do
    s:evict(assert(newest(s)))
  end
end

--- What each running job that can be capped asks for, and the watts that are left for them all.
---@param s sim.Simulation
---@return sim.Job[] jobs
---@return table[] demands
---@return number watts
local function gather(s)
  local jobs, demands, watts = {}, {}, s.budget - s.power
  for _, job in ipairs(s.running) do
    local demand, key = job.demand, job.index .. "/" .. job.attempts
    if demand then
      s.memory[key] = s.memory[key] or job.cap -- the cap that its own policy chose
      demand.max_power = demand.profile:power(s.memory[key])
      watts = watts + demand.nodes * demand.devices * demand.profile:power(job.cap)
      jobs[#jobs + 1], demands[#demands + 1] = job, demand
    end
  end
  return jobs, demands, watts
end

--- Shares the budget for the most throughput, and evicts only if the lowest caps are still too much.
--- It gives a job one cap, where the built-in gives one to each group that the job runs on.
---@param s sim.Simulation
---@return boolean holding true while some job is below its own cap, so as to be called again when there is room
function over_budget.recap(s)
  local jobs, demands, watts = gather(s)
  local wanted = 0
  for _, demand in ipairs(demands) do
    wanted = wanted + demand.nodes * demand.devices * demand.max_power
  end
  local tight, possible, choices = wanted > watts + 1e-9, true, {}
  if tight then
    possible, choices = pcall(power.allocate, demands, { budget = watts, quick = true })
  end
  local victim = not possible and newest(s)
  if victim then
    s:evict(victim)
    return over_budget.recap(s)
  end
  for _, lowering in ipairs({ true, false }) do -- those that give watts up go first
    for i, job in ipairs(jobs) do
      local choice, profile = choices[i], demands[i].profile
      local cap = choice and (choice.cap or { cpu = choice.cpu_cap, gpu = choice.gpu_cap })
        or s.memory[job.index .. "/" .. job.attempts]
      if (profile:power(cap) < profile:power(job.cap)) == lowering then
        s:retune(job, { cap = cap })
      end
    end
  end
  return tight
end

--- Whether a job would keep each budget that begins before its expected end.
---@param quote sim.Quote
---@param s sim.Simulation
---@return boolean
local function keeps_coming_cuts(quote, s)
  for _, cut in ipairs(s:budgets(quote.expected_end)) do
    local draw = s.power + quote.watts
    for _, job in ipairs(s.running) do
      draw = draw - (job.expected_end <= cut.at and job.watts or 0)
    end
    if draw > cut.watts * (1 + 1e-10) then
      return false
    end
  end
  return true
end

over_budget.drain = { allows = keeps_coming_cuts, respond = over_budget.evict }

return over_budget
