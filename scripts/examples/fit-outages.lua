-- Fit failure laws to a log of outages, such as Los Alamos National Laboratory's (LA-UR-05-7318).
local args = cli.parse({
  about = "Fit a law to the uptimes of single nodes, and one to the gaps between failures anywhere in the machine.",
  out = false,
  flags = {
    { name = "file", type = "file", positional = true, help = "the LANL log" },
    { name = "system", type = "count", default = 20, help = "the system to look at" },
  },
})

---@param path string
---@return frame.Frame outages with the columns node, time and repair
---@return integer nodes
local function read_lanl(path)
  local log = frame.read(path, { dates = "mdy" }):where({ System = args.system })
  if #log == 0 then
    cli.fail(("the log has no system %d"):format(args.system))
  end
  local rows = {}
  for row in log:rows() do
    local start, fixed = row["Prob Started"], row["Prob Fixed"]
    if row.nodenumz and start and fixed and fixed >= start then
      rows[#rows + 1] = { node = row.nodenumz, time = start, repair = fixed - start }
    end
  end
  print(("System %d: %d outages, %d of them without a node or usable dates."):format(args.system, #log, #log - #rows))
  local outages = frame.new(rows, { columns = { "node", "time", "repair" } })
  return outages, math.max(log[1].nodes or 1, #outages:col("node"):distinct())
end

---@return frame.Frame outages
---@return integer nodes
local function synthetic_outages()
  print("No file was given, so this log is synthetic: 128 nodes for five years, shape 0.7, MTTF 1 y.")
  local law, rows = resilience.weibull({ shape = 0.7, mttf = "1y" }), {}
  for node = 1, 128 do
    local time = 0
    for _, uptime in ipairs(law:draw(50, { seed = node })) do
      time = time + uptime
      if time < patina.seconds("5y") then
        rows[#rows + 1] = { node = node, time = time, repair = 0 }
      end
    end
  end
  return frame.new(rows), 128
end

local outages, nodes = (args.file and read_lanl or synthetic_outages)(args.file)

print("\nOne node, as sim.run's failures.law wants it:")
print(resilience.fit(resilience.uptimes(outages, { nodes = nodes })))

print("\nThe whole machine, as a job that fills it sees it:")
local anywhere = outages:select("time"):with("node", function() return "any" end)
print(resilience.fit(resilience.uptimes(anywhere)))
