--- The figures of the aging study.
local experiment = require("aging.experiment")

local figures = {}

local ALPHAS = { exponential = { 1, 3, 5 }, polynomial = { 2, 4, 6 } }

--- How long a node of the middle group lasts at each frequency, and how much work it does, for the paper's alphas.
---@param kind "exponential"|"polynomial"
---@return plot.Figure
function figures.models(kind)
  local rows = {}
  for _, alpha in ipairs(ALPHAS[kind]) do
    local model = experiment.machine({ model = kind, alpha = alpha }).groups[2].aging
    for step = 20, 70 do
      local f = step / 20
      rows[#rows + 1] = { model = "alpha " .. alpha, frequency = f, MTTF = model:mttf(f), work = model:work(f) }
    end
  end
  local curves = frame.new(rows, { units = { frequency = "GHz", MTTF = "s", work = "GHz·s" } })
  return plot.stack({
    plot.line(curves, { x = "frequency", y = "MTTF", by = "model", title = ("One node under %s aging"):format(kind) }),
    plot.line(curves, { x = "frequency", y = "work", by = "model", ylabel = "lifetime work" }),
  })
end

--- The most lifetime work that can be had at each speed, from that of the best work up to another.
---@param nodes machine.Machine
---@param fastest number
---@return frame.Frame
local function bound_curve(nodes, fastest)
  local rows = {}
  repeat
    local work, speed = experiment.bound(nodes, #rows * 0.02)
    rows[#rows + 1] = { work = work, speed = speed }
  until speed >= fastest
  return frame.new(rows, { units = { speed = "GHz", work = "GHz·s" } })
end

--- Lifetime work against speed, with the Pareto front and the bound.
---@param means frame.Frame a row for each policy: rule, placement, speed and work
---@param nodes machine.Machine
---@param source string what the jobs were
---@return plot.Figure
function figures.front(means, nodes, source)
  local function is_constant(row) return row.rule:find("GHz$") ~= nil end
  local constants = means:where(is_constant):distinct("rule") -- the order of nodes makes no difference to them
  local model = nodes.groups[1].aging
  local points = plot.pareto(means:where(function(row) return not is_constant(row) end), {
    x = "speed",
    y = "work",
    maximize = { "speed", "work" },
    by = "placement",
    label = "rule",
    title = ("Lifetime work against speed: %s aging, alpha %g, %s"):format(model.kind, model.alpha, source),
    ylabel = "lifetime work",
  })
  local bound = bound_curve(nodes, means:col("speed"):max())
  return points
    + plot.line(constants, { x = "speed", y = "work", name = "constant frequency" })
    + plot.line(bound, { x = "speed", y = "work", name = "upper bound" })
end

return figures
