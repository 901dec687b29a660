local caps = { 100, 150, 200, 250 }
local profiles = power.fit(frame.new({
  app = { "lu", "lu", "lu", "lu" },
  cap = caps,
  power = caps,
  time = { 240, 120, 105, 100 },
}))
local lu = profiles.lu

test("a profile", function()
  expect.equal({ #profiles, profiles:names(), profiles:find("cg") }, { 1, { "lu" } })
  expect.equal({ lu.app, lu.dual, lu.min_cap, lu.max_cap, lu.runs, lu.time_scatter }, { "lu", false, 100, 250, 4 })
  expect.near(lu:energy(150), 18000)
  expect.near(lu:measurements()[2].fitted_power, 150)
  expect.near(lu:curve()[1].saving, 0.04)
  expect.near(profiles:frame()[1].top_time, 100)
  expect.error("outside the measured range", lu.power, lu, 250.5)
  expect.error("give one, not two", lu.time, lu, 150, 150)
  expect.error('did you mean "lu"', function() return profiles.LU end)
end)

test("objectives and limits", function()
  local best = lu:optimize()
  expect.equal(lu:optimize({ objective = function(watts, time) return watts * time end }), best)
  expect.equal(profiles:optimize()[1].cap, best.cap)
  expect.equal(best.saving_low, nil)
  expect.equal(lu:optimize({ max_slowdown = 0.05 }).cap, 200)
  expect.equal(lu:optimize({ objective = function(_, time) return time end, max_power = 180 }).cap, 180)
  expect.equal(lu:optimize({ objective = "edp" }).cap > best.cap, true)
  expect.error("draws at least 100.0 W", lu.optimize, lu, { max_power = 50 })
  expect.error("least slowdown that max_power allows is 20%", lu.optimize, lu, { max_power = 150, max_slowdown = 0.1 })
  expect.error("must be a number", lu.optimize, lu, { objective = function() return 0 / 0 end })
end)

test("two caps, energies, other names and several columns for the app", function()
  local path = expect.file(
    "grid.csv",
    "code;size;pkg;gpu_cap;cpu_energy;gpu_energy;time\n"
      .. "cg;1;50;100;400;800;10\ncg;1;50;200;320;1200;8\ncg;1;90;100;640;640;8\ncg;1;90;200;480;900;6\n"
  )
  local cg = power.read(path, { columns = { app = { "code", "size" }, cpu_cap = "pkg" } })["cg/1"]
  expect.near(cg:power(70, 150), 60 + 115)
  expect.near(cg:time(cg.max_cap), 6)
  expect.equal({ cg:optimize().cpu_cap, cg:optimize().gpu_cap, cg:optimize().cap }, { 50, 100 })
  expect.error("give both", cg.power, cg, 70)
  expect.error('did you mean "cpu_cap"', power.read, path, { columns = { cpucap = "pkg" } })
end)

test("a saving that may be noise is said to be", function()
  local noisy = power.fit(frame.new({
    cap = { 100, 100, 100, 200, 200, 200 },
    power = { 99, 98, 100, 100, 101, 99 },
    time = { 9, 9.8, 11, 9, 10, 11 },
  }))
  local best = noisy.app:optimize()
  expect.equal(best.may_be_noise and best.saving_low < 0 and best.saving_high > best.saving, true)
  expect.warning("may be noise")
  expect.equal(noisy:optimize()[1].saving_low, best.saving_low)
  expect.equal(noisy.app:optimize({ interval = false }).saving_low, nil)
end)

test("rows that cannot be right", function()
  local runs = frame.new({ cap = { 100, 150, 200 }, energy = { 900, -4, 1000 }, time = { 9, 7, 6 } })
  expect.error("row 2 (energy is negative: -4)", power.fit, runs)
  expect.equal(power.fit(runs, { invalid = "skip" }).app.runs, 2)
  expect.warning("left out 1 row")
end)

test("a budget is shared", function()
  local jobs = { { profile = lu, nodes = 3 }, { profile = lu, devices = 2 } }
  local fair = power.allocate(jobs, { budget = 750, objective = "fair" })
  expect.equal({ fair[1].cap, fair[2].cap }, { 150, 150 })
  local fast = power.allocate(jobs, { budget = 750 })
  expect.equal(fast[1].cap > fast[2].cap, true, "a node with one device gains more by a watt")
  expect.equal(power.allocate({ { profile = lu, max_power = 170 } }, { budget = math.huge })[1].cap, 170)
  expect.equal(power.allocate({}, { budget = 0 }), {})
  expect.error("the jobs draw 500.0 W", power.allocate, jobs, { budget = 499 })
end)

test("a schedule, however its rules are written", function()
  local MONDAY_NOON = 1705320000 -- in January, UTC
  local in_words = { months = "dec-feb", weekdays = "mon-fri", hours = "17:00-20:00", watts = 80 }
  local in_numbers = { months = { 12, 1, 2 }, weekdays = { 1, 2, 3, 4, 5 }, hours = { 17, 18, 19 }, watts = 80 }
  for _, options in ipairs({ { { in_words } }, { in_numbers }, { rules = { in_numbers } } }) do
    options.base, options.timezone = 100, "Europe/Paris"
    local budget = power.schedule(options)
    local cut = budget:next_change(MONDAY_NOON)
    expect.equal({ budget:at(MONDAY_NOON), cut - MONDAY_NOON, budget:at(cut) }, { 100, 4 * 3600, 80 })
    expect.contains(budget, "80 W: dec-feb, mon-fri, 17:00-20:00")
  end
  expect.error("24 is not among the hours", power.schedule, { base = 1, { hours = 24, watts = 1 } })
  expect.error('did you mean "months"', power.schedule, { base = 1, { { month = 1, watts = 1 } } })
  expect.error("unknown timezone", power.schedule, { base = 1, timezone = "Mars/Olympus" })
end)
