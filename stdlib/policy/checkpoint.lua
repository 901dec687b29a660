--- Intervals between checkpoints.
local checkpoint = {}

--- Makes Daly's rule for checkpoints of some cost.
---@param cost number seconds
---@return fun(job: sim.Job, mttf: number): number
function checkpoint.daly(cost)
  return function(_, mttf) return cost < mttf / 2 and math.sqrt(2 * cost * mttf) - cost or mttf end
end

return checkpoint
