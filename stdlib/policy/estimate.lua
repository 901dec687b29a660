--- Estimates of a job's run time, asked for when it is submitted.
---@type table<string, fun(job: sim.Job, s: sim.Simulation): number>
local estimate = {}

function estimate.limit(job) return job.limit end

function estimate.runtime(job) return job.runtime end

---@param job sim.Job
---@return number
local function time_run(job) return job.state == "killed" and job.limit or job.runtime end

--- The mean of the user's last two jobs, but no more than the limit.
estimate["last-two"] = function(job, s)
  local past = s:history(job.user, 2)
  if #past < 2 then
    return job.limit
  end
  return math.min((time_run(past[1]) + time_run(past[2])) / 2, job.limit)
end

return estimate
