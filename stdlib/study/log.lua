--- Reads the job log of a script's --trace, with flags for what a file may leave unsaid.
local log = {}

local READING = {
  { name = "unit", choices = { "nodes", "cores", "gpus" }, help = "what sizes count; else the log's unit" },
  { name = "cores-per-node", type = "count", help = "turns cores into whole nodes" },
  { name = "columns", list = true, help = "as in size=gpu_num, or the names of all columns if there is no header" },
  { name = "timezone", help = "of the log's dates, such as Europe/Paris" },
  { name = "dates", choices = { "dmy", "mdy" }, help = "the order in dates such as 03/04/2024" },
  { name = "speed", type = "positive", help = "a node's operations per second, for Batsim profiles" },
}

--- A script's own flags, --trace among them, followed by those that say how to read the log.
---@param own table[] as for cli.parse
---@return table[]
function log.flags(own)
  local flags = { unpack(own) }
  for _, flag in ipairs(READING) do
    flags[#flags + 1] = flag
  end
  return flags
end

--- Ends the script for a fault of the log, which a traceback would not help with.
---@param message string
function log.refuse(message)
  io.stderr:write(message, "\n")
  os.exit(1)
end

---@param args table<string, any> what cli.parse gave for log.flags
---@return workload.Workload
function log.read(args)
  local columns = {}
  for i, item in ipairs(args.columns or {}) do
    local field, name = item:match("^(.-)=(.+)$")
    columns[field or i] = name or item
  end
  local ok, result = pcall(workload.read, args.trace, {
    columns = columns,
    unit = args.unit,
    cores_per_node = args.cores_per_node,
    timezone = args.timezone,
    dates = args.dates,
    speed = args.speed,
  })
  if not ok then
    log.refuse(tostring(result):match("workload.read: (.*)") or tostring(result))
  end
  return result
end

return log
