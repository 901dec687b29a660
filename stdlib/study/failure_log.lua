--- Fits a node's failure law to a file, whose kind is told from its columns.
local failure_log = {}

local DAY = 86400
local LIFETIME_COLUMNS = { { "hours", "h" }, { "days", "d" }, { "years", "y" }, { "time", "s" } }
local FAILED_COLUMNS = { "failed", "dead", "status" }

--- Los Alamos's log covers unlike systems, of which this takes the one with the most outages.
---@param log frame.Frame
---@return frame.Frame outages, integer? nodes, string what
local function los_alamos(log)
  local system = log:group("System"):summarize({ outages = "count" }):sort("-outages")[1].System
  log = log:where({ System = system })
  local outages = log
    :rename({ nodenumz = "node", ["Prob Started"] = "time" })
    :with("repair", function(row) return row.time and row["Prob Fixed"] and row["Prob Fixed"] - row.time end)
    :where(function(row) return row.node and row.repair and row.repair >= 0 end)
  local what = ("the outages of system %s (%d rows lack a node or usable dates)"):format(system, #log - #outages)
  return outages, math.max(log[1].nodes or 1, #outages:col("node"):distinct()), what
end

--- InfiniteHBD's log has an event for the start of each fault, and one for its end.
---@param log frame.Frame
---@return frame.Frame outages
local function fault_events(log)
  local rows, open, last = {}, {}, log:col("event_time"):max() * DAY
  for event in log:sort("event_time"):rows() do
    local node, time = event.node_id, event.event_time * DAY
    open[node] = open[node] or {}
    if event.event_type == "fault_start" then
      rows[#rows + 1] = { node = node, time = time, repair = last - time }
      table.insert(open[node], rows[#rows])
    else
      local fault = table.remove(open[node]) or cli.fail(("a fault of %s ends before it starts"):format(node))
      fault.repair = time - fault.time
    end
  end
  return frame.new(rows)
end

---@param log frame.Frame
---@param has table<string, boolean> its columns, in lower case
---@param failed? string the column that tells failures from survivors
---@param given_unit? string
---@return resilience.Law law, string what
local function fit_lifetimes(log, has, failed, given_unit)
  local time, unit
  for _, column in ipairs(LIFETIME_COLUMNS) do
    if has[column[1]] then
      time, unit = column[1], given_unit or column[2]
      break
    end
  end
  if not time then
    cli.fail(
      "a file of failures needs the columns node, time and repair, or time and failed; this one has "
        .. table.concat(log:names(), ", ")
    )
  end
  local what = ("the lifetimes in %q, %s"):format(
    time,
    failed and ("ended if %q says so"):format(failed) or "all ended"
  )
  return resilience.fit(log, { law = "best", time = time, unit = unit, failed = failed }), what
end

--- Takes outages (`node, time, repair`), lifetimes (`time, failed`), and the logs of Los Alamos and InfiniteHBD.
---@param path string
---@param options { where?: string, watched?: integer, life_unit?: string, dates?: string } as the study's flags
---@return resilience.Law law, string what it was fitted to
function failure_log.fit(path, options)
  local log, has = frame.read(path, { dates = options.dates }), {}
  for _, name in ipairs(log:names()) do
    has[name:lower()] = true
  end
  if options.where then
    local column, value = options.where:match("^(.-)=(.+)$")
    if not column then
      cli.fail(("--where takes COLUMN=VALUE, not %q"):format(options.where))
    end
    log = log:where(function(row) return tostring(row[column]) == value end)
  end
  if #log == 0 then
    cli.fail(("%s has no rows%s"):format(path, options.where and " with " .. options.where or ""))
  end
  local failed
  for _, name in ipairs(FAILED_COLUMNS) do
    failed = failed or has[name] and name or nil
  end
  local outages, nodes, what = log, nil, "the outages"
  if has.nodenumz then
    outages, nodes, what = los_alamos(log)
  elseif has.event_type then
    outages = fault_events(log)
  elseif not has.node or failed and not has.repair then
    return fit_lifetimes(log, has, failed, options.life_unit)
  end
  nodes = options.watched or nodes
  if not nodes then
    what = what .. " of the nodes that failed (--watched N counts the others, without which the MTTF is too short)"
  end
  return resilience.fit(resilience.uptimes(outages, { nodes = nodes }), { law = "best" }), what
end

return failure_log
