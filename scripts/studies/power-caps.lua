-- How much energy the best power cap saves over the highest, app by app, and which caps to set.
--
-- After Ahmed, Tasnim and Yoshii, "Energy-Efficient Heterogeneous Computing of Parallel Applications via Power
-- Capping". power and time are their figures 1, 2 and 4; optimal-against-maximal is their figures 3 and 5.
local sweeps = require("synthetic.sweeps")

local args = cli.parse({
  about = "Compare optimal with maximal power caps on measured sweeps, and list the caps to set.",
  flags = {
    { name = "sweeps", type = "file", help = "runs with the columns app, cap, power and time (see power.read)" },
    { name = "columns", list = true, help = "the file's own names, as in cap=power_limit,app=network+batch_size" },
    { name = "objective", default = "energy", choices = { "energy", "edp" }, help = "what the caps minimise" },
    {
      name = "max-slowdown",
      type = "share",
      default = 0.05,
      help = "how much longer a run may take under the caps to set",
    },
    { name = "apps", list = true, help = "the apps to draw; by default six, from the least saving to the most" },
    { name = "seed", type = "integer", default = 1, help = "for the bootstrap and the synthetic sweeps" },
  },
})

---@param share number
---@return string
local function percent(share) return patina.format(share, "share") end

---@return table<string, string[]>
local function column_names()
  local columns = {}
  for _, pair in ipairs(args.columns or {}) do
    local field, names = pair:match("^(.-)=(.+)$")
    if not field then
      cli.fail(("--columns takes FIELD=NAME, not %q"):format(pair))
    end
    columns[field] = {}
    for name in names:gmatch("[^+]+") do
      table.insert(columns[field], name)
    end
  end
  return columns
end

local profiles = sweeps.profiles(args.sweeps, { columns = column_names() }, args.seed)
local dual = profiles:find(profiles:names()[1]).dual

-- The paper's comparison: the optimum, however slow, against the top cap.
local optimal = profiles:optimize({ objective = args.objective, seed = args.seed }):sort("-saving")
print("\nOptimal against maximal caps")
print(optimal)

-- What an operator can set: a limit on the slowdown, and no cap where the saving may be noise.
local goal = { objective = args.objective, max_slowdown = args.max_slowdown, seed = args.seed }
local rows, doubted = {}, 0
for choice in profiles:optimize(goal):rows() do
  if choice.may_be_noise then
    local top = profiles:find(choice.app).max_cap
    choice = dual and { app = choice.app, cpu_cap = top.cpu, gpu_cap = top.gpu } or { app = choice.app, cap = top }
    choice.saving, choice.slowdown, choice.note, doubted = 0, 0, "any saving may be noise", doubted + 1
  end
  rows[#rows + 1] = choice
end
local cap_names = dual and { "cpu_cap", "gpu_cap" } or { "cap" }
local to_set = frame.new(rows, { columns = { "note" } }):select("app", cap_names, "saving", "slowdown", "note")
to_set = to_set:units({ [cap_names[1]] = "W", [cap_names[#cap_names]] = "W", saving = "share", slowdown = "share" })
print(("\nCaps to set, for at most %s more time"):format(percent(args.max_slowdown)))
print(to_set)

print(
  ("\nThe median app saves %s of its energy at its optimal cap, and takes %s longer."):format(
    percent(optimal:col("saving"):quantile(0.5)),
    percent(optimal:col("slowdown"):quantile(0.5))
  )
)
print(("Under the caps to set it saves %s."):format(percent(to_set:col("saving"):quantile(0.5))))
if not optimal:where(function(row) return profiles:find(row.app).time_scatter end)[1] then
  print("No run was repeated, so nothing says how much of a saving is noise.")
elseif doubted > 0 then
  print(("%d of %d apps keep the top cap because their saving may be noise."):format(doubted, #profiles))
end

optimal:write(cli.output(args, "optimal.csv"))
to_set:write(cli.output(args, "caps.csv"))
profiles:frame():write(cli.output(args, "fits.csv"))
