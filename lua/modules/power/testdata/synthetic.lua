local sweeps = require("synthetic.sweeps")
local profiles = power.fit(sweeps.generate())

test("synthetic sweeps depend on the seed alone", function()
  expect.equal(sweeps.generate(2):col("time"):list(), sweeps.generate(2):col("time"):list())
  expect.equal(sweeps.generate(2)[1].time ~= sweeps.generate(3)[1].time, true)
end)

test("pairs walks the profiles by app", function()
  local apps = {}
  for app, profile in pairs(profiles) do
    apps[#apps + 1] = profile == profiles[app] and app
  end
  expect.equal(apps, profiles:names())
end)

test("they include an app that gains by a cap, and one that does not", function()
  expect.equal(profiles.stencil:optimize().saving_low > 0.2, true)
  expect.equal(profiles["graph-search"]:optimize({ interval = false }).saving < 0.05, true)
end)

test("a job keeps an app that has a profile, and else gets one", function()
  local jobs = workload.new({
    { submit = 0, size = 1, runtime = 1, app = "training" },
    { submit = 0, size = 1, runtime = 1, app = "unmeasured" },
  })
  jobs = sweeps.assign(jobs, profiles)
  expect.equal(jobs[1].app, "training")
  expect.equal(profiles[jobs[2].app].runs, 21)
end)
