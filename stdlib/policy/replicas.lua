--- Rules for the number of copies.
local replicas = {}

--- Makes the rule that runs the fewest copies of which one outlasts the job's estimate with some chance.
---@param target number the chance
---@param law resilience.Law of one node
---@param max integer the most copies
---@return fun(job: sim.Job): integer
function replicas.target(target, law, max)
  return function(job)
    local loss, copies = 1 - law:survival(job.estimate) ^ job.size, 1
    while copies < max and 1 - loss ^ copies < target do
      copies = copies + 1
    end
    return copies
  end
end

return replicas
