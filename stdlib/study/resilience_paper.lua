--- Table 1 and figures 1 and 2 of Simon and Dorband's paper on the resilience index.
local paper = {}

local HOUR = 3600

--- Six machines, with their mean times between failures as the paper quotes them.
---@return frame.Frame
function paper.machines()
  local machines = frame.new({
    system = { "ASCI White", "Lemieux", "Seaborg", "ASCI Q", "Google", "BlueGene/L" },
    year = { 2002, 2004, 2007, 2002, 2004, 2006 },
    cores = { 8192, 3016, 6656, 8192, 15000, 131072 },
    mtbf = { 40, 9.7, 351, 6.5, 1.2, 147.8 },
  }, { columns = { "system", "year", "cores" }, units = { mtbf = "h" } })
  return machines:with("core_mttf", function(m) return m.mtbf * m.cores end, { unit = "s" })
end

--- The chance that each of those machines has failed, over two days.
---@return plot.Figure
function paper.figure_1()
  local rows = {}
  for m in paper.machines():rows() do
    local law = resilience.exponential({ mttf = m.mtbf })
    for time = 0, 48 * HOUR, HOUR / 4 do
      rows[#rows + 1] = { system = m.system, time = time, failed = 1 - law:survival(time) }
    end
  end
  local chances = frame.new(rows, { units = { time = "s", failed = "share" } })
  local title = "How soon each of the paper's machines fails"
  return plot.line(chances, { x = "time", y = "failed", by = "system", ylabel = "chance of a failure", title = title })
end

--- The index and the interval of equation 6, by MTTF and checkpoint cost. The index jumps where a checkpoint is spared.
---@return plot.Figure
function paper.figure_2()
  local rows = {}
  for _, cost in ipairs({ "10 s", "1 min", "5 min", "15 min", "30 min" }) do
    for mttf = 600, 4 * HOUR, 60 do
      local task = resilience.task({ runtime = "2h", mttf = mttf, cost = cost, restart = cost })
      rows[#rows + 1] = { cost = cost, MTTF = mttf, index = task.index, interval = task.interval }
    end
  end
  local tasks = frame.new(rows, { units = { MTTF = "s", interval = "s" } })
  local title = "The resilience index of a task of 2 h, by the cost of a checkpoint"
  return plot.stack({
    plot.line(tasks, { x = "MTTF", y = "index", by = "cost", title = title }),
    plot.line(tasks, { x = "MTTF", y = "interval", by = "cost", ylabel = "Daly's interval" }),
  })
end

return paper
