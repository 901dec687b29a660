--- Tables 1 to 3 of Boëzennec, Dufossé, Pallez and Tremodeux, "Improving Supercomputer Usage with Aging Awareness"
--- (SC Workshops 2025, doi:10.1145/3731599.3767561), and the same cells from our simulator.
local experiment = require("aging.experiment")

local tables = {}

local RULES, METRICS, FASTEST = { "parallel", "arith" }, { "speed", "work" }, 2.6

--- Each column has the published percentages from top to bottom: for each rule, against 2.6 GHz and then against the
--- reference frequency, speed and then work.
---@type table[]
local PUBLISHED = {
  {
    title = "exponential aging",
    reference = 2,
    varies = "alpha",
    { alpha = 1, cells = { -21.27, 3.79, 2.35, 1.36, -20.24, 3.81, 3.69, 1.38 } },
    { alpha = 3, cells = { -22.25, 14.74, 1.08, 4.16, -20.04, 14.77, 3.94, 4.19 } },
    { alpha = 5, cells = { -22.99, 26.60, 0.12, 7.31, -19.57, 26.30, 4.55, 7.05 } },
  },
  {
    title = "polynomial aging",
    model = "polynomial",
    reference = 1.9,
    varies = "alpha",
    { alpha = 2, cells = { -27.94, 3.38, -1.402, 0.74, -27.39, 3.35, -0.65, 0.71 } },
    { alpha = 4, cells = { -31.79, 7.77, -6.67, 1.10, -31.14, 7.67, -5.77, 1.01 } },
    { alpha = 6, cells = { -34.40, 11.04, -10.22, 1.33, -33.68, 10.86, -9.25, 1.16 } },
  },
  {
    title = "exponential aging with alpha 3, by the spread of fstar in GHz",
    reference = 2,
    varies = "spread",
    { spread = 0.25, cells = { -22.82, 14.92, 0.34, 1.06, -22.29, 17.93, 1.03, 1.07 }, meant = { [6] = 14.93 } },
    { spread = 0.5, cells = { -22.24, 14.74, 1.08, 4.16, -20.04, 14.78, 3.94, 4.19 }, repeats = true },
    { spread = 0.75, cells = { -21.93, 11.09, 1.49, 8.00, -15.70, 12.06, 9.59, 8.94 } },
  },
}

local NOTES = [[
* Printed so in the paper. The cells around it imply 14.93, which is what we count against.

The tables need these readings of the paper, the first three of which depart from its text:
- Each exponential group has its own b (calibration = "tables"), not one for all.
- Only busy nodes wear (idle_wear = false).
- Speed is lifetime work over lifetime busy time (lifetime_speed), not the mean of the jobs' frequencies.
- The head job reserves the first nodes in order, free or busy, and backfilling tries three sets ("easy-nodes").
- The coolest nodes go first (node_order = "cooling"), and no job is killed at its limit (overrun = "extend").
The paper's own jobs were 50 batches of Mira's in 2014. Other jobs give other figures.]]

--- Runs one column's machine under both rules and both constant frequencies.
---@param setting aging.Setting
---@param reference number
---@param batches workload.Workload[]
---@return frame.Frame
local function simulate(setting, reference, batches)
  local nodes = experiment.machine(setting)
  return sweep.run({
    over = { batch = batches, rule = { FASTEST, reference, unpack(RULES) } },
    each = function(p)
      local result = experiment.run({ workload = p.batch, machine = nodes, frequency = p.rule })
      return { speed = result.lifetime_speed, work = result.lifetime_work }
    end,
  })
end

--- Appends the eight cells of a column.
---@param cells table[]
---@param number integer the table's
---@param column table
---@param batches workload.Workload[]
local function add_column(cells, number, column, batches)
  local published, row = PUBLISHED[number], 0
  local setting = { model = published.model, alpha = column.alpha, spread = column.spread }
  local runs = simulate(setting, published.reference, batches)
  for _, rule in ipairs(RULES) do
    for _, baseline in ipairs({ FASTEST, published.reference }) do
      local how = { by = "rule", baseline = baseline, pair = "batch", metric = METRICS, relative = true }
      for ours in stats.compare(runs, how):where({ rule = rule }):rows() do
        row = row + 1
        cells[#cells + 1] = {
          table = number,
          column = published.varies .. " " .. column[published.varies],
          rule = rule,
          against = baseline .. " GHz",
          metric = ours.metric,
          printed = column.cells[row],
          paper = column.meant and column.meant[row] or column.cells[row],
          ours = 100 * ours.estimate,
          low = ours.low and 100 * ours.low,
          high = ours.high and 100 * ours.high,
          repeats = column.repeats or false,
        }
      end
    end
  end
end

--- Works out every cell, in per cent. `paper` is `printed` with the misprint put right, `low` and `high` bound the 95%
--- interval of `ours`, and `repeats` marks the column of table 3 that is also in table 1.
---@param batches workload.Workload[]
---@return frame.Frame
function tables.compute(batches)
  local cells = {}
  for number, published in ipairs(PUBLISHED) do
    for _, column in ipairs(published) do
      add_column(cells, number, column, batches)
    end
  end
  local order = { "table", "column", "rule", "against", "metric", "printed", "paper", "ours", "low", "high" }
  return frame.new(cells, { columns = order })
end

---@param cell frame.Row
---@return string
local function side_by_side(cell)
  local margin = cell.low and cell.high and (" ±%.2f"):format((cell.high - cell.low) / 2) or ""
  return ("%6.2f%s| %6.2f%s"):format(cell.printed, cell.printed == cell.paper and " " or "*", cell.ours, margin)
end

--- Prints the three tables, how far ours are from them, and the readings that they need.
---@param cells frame.Frame what tables.compute gave
function tables.print(cells)
  print("\nGains over a constant frequency in per cent: the paper's | ours ± half its 95% interval")
  for number, published in ipairs(PUBLISHED) do
    local grid = cells:where({ table = number }):with("cell", side_by_side)
    print(("\nTable %d: %s"):format(number, published.title))
    print(grid:pivot({ rows = { "rule", "against", "metric" }, columns = "column", values = "cell" }):format())
  end
  print("")
  for _, metric in ipairs(METRICS) do
    local distinct = cells:where({ metric = metric, repeats = false })
    local squares = distinct:with("square", function(cell) return (cell.ours - cell.paper) ^ 2 end):col("square")
    local text = "The %d distinct cells of %s are %.2f points from the paper's (rms), and %.2f at most."
    print(text:format(#squares, metric, math.sqrt(squares:mean()), math.sqrt(squares:max())))
  end
  print(NOTES)
end

return tables
