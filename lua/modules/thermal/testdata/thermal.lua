local telemetry = thermal.generate { apps = 4, duration = 100 }
local models = thermal.train(telemetry)
local pair = telemetry:where { run = "app01+app02" }
local run = pair:where { node = "upper" }

test("models by node", function()
  expect.equal({ #models, models:names(), models.coupled }, { 2, { "lower", "upper" }, false })
  expect.equal(models.upper.features, { "scalar", "vector", "memory" })
  expect.equal({ models.upper.physical, models.upper.interval }, { { "temp", "power" }, 5 })
  expect.error('did you mean "upper"', function() return models.uper end)
  expect.equal(thermal.train(telemetry, { method = "ridge", features = {} }).upper.features, {})
end)

test("pairs walks the models by node, the rows of a frame and the cells of a row, but no other handle", function()
  local function keys(value)
    local list = {}
    for key, entry in pairs(value) do
      list[#list + 1] = entry ~= nil and key
    end
    return list
  end
  expect.equal(keys(models), { "lower", "upper" })
  local rows = frame.new { { a = 1 }, { a = 2, b = false } }
  expect.equal(keys(rows), { 1, 2 })
  expect.equal(rows:with("n", function(row) return #keys(row) end):col("n"):list(), { 1, 2 })
  expect.error("has no entries to walk", pairs, models.upper)
end)

test("a rollout is a chain of steps", function()
  local state = { temp = 70, power = 100 }
  local predicted = models.upper:rollout(pair, state)
  expect.equal(predicted:names(), { "node", "app", "run", "time", "temp", "power" })
  expect.equal({ #predicted, predicted[1].temp }, { #run, 70 })
  for i = 2, #run do
    state = models.upper:step(run[i], run[i - 1], state)
  end
  expect.near(state.temp, predicted[#run].temp)
  expect.near(models.upper:online(run)[9].temp, models.upper:step(run[9], run[8], run[8]).temp)
  expect.equal(models.upper:rollout(run)[1].temp, run[1].temp)
  expect.equal(#models.upper:rollout(run:select("time", "scalar", "vector", "memory"), state), #run)
  expect.error('"power" of state', models.upper.step, models.upper, run[2], run[1], { temp = 50 })
  expect.error('no values of "vector"', models.upper.rollout, models.upper, run:select("temp", "power", "scalar"))
end)

test("a coupled model takes all its nodes", function()
  local coupled = thermal.train(telemetry, { coupled = true })
  local both = coupled:rollout { lower = pair, upper = pair }
  expect.equal(#both, #pair)
  expect.near(both:col("temp"):mean(), pair:col("temp"):mean(), 0.02)
  expect.error("alone", function() return coupled.upper end)
  expect.error('for node "lower"', coupled.rollout, coupled, { upper = run })
  expect.error("holds 12 runs", coupled.rollout, coupled, { lower = telemetry, upper = run })
end)

test("evaluate gives a row for each horizon", function()
  local errors = thermal.evaluate(telemetry, { method = "ridge", coupled = true, horizon = { 5, "20s" } })
  expect.equal({ #errors, errors[2].horizon, errors[8].node }, { 16, 20, "lower" })
  expect.equal(errors:col("rollout_error"):mean() < errors:col("persistence_rollout_error"):mean() / 3, true)
  expect.error("positive time", thermal.evaluate, telemetry, { horizon = 0 })
end)

test("placement", function()
  expect.equal({ thermal.assign { { 60, 64 }, { 70, 81 } } }, { { 2, 1 }, 70 })
  local linear = thermal.linear { inlet = 0, resistance = 0.1 }
  expect.near(linear:temperature(250), 25)
  expect.equal(thermal.place({ upper = models.upper, chilled = linear }, { mine = run })[1].node, "chilled")
  expect.equal(thermal.place(models, { mine = run })[1].node, "lower")
  expect.error("3 apps on 2 nodes", thermal.place, models, { a = run, b = run, c = run })
  expect.error("several apps", thermal.place, models, { a = telemetry })
  local score = thermal.score_placement(telemetry, { method = "hottest-to-coolest" })
  expect.equal({ score.success, #score.choices }, { score.rule.success, 6 })
  expect.near(score.choices:col("saved"):mean(), score.saved)
end)

test("written telemetry reads back", function()
  pair:write("pair.csv")
  local read = thermal.read("pair.csv")
  expect.equal(read:names(), pair:names())
  expect.equal(read[30], pair[30])
  expect.file("bare.csv", "0,50,90\n1,51,95\n")
  expect.equal(thermal.read("bare.csv", { columns = { "time", "temp", "power" } })[2].power, 95)
  expect.error('did you mean "temp"', thermal.read, "pair.csv", { columns = { tmep = "die" } })
end)

test("refusals", function()
  expect.error('must include "temp"', thermal.train, telemetry, { physical = "power" })
  expect.error("named twice", thermal.train, telemetry, { features = "temp" })
  expect.error("is a key", thermal.train, telemetry, { features = "time" })
  expect.error("two samples", thermal.train, telemetry:where { time = 0 })
  expect.error("two nodes", thermal.score_placement, run)
  expect.error("absolute zero", thermal.linear, { inlet = -300, resistance = 1 })
  expect.error("positive duration", thermal.generate, { interval = 0 })
  expect.error("a command to run", thermal.record, {})
  expect.error("interval must lie", thermal.record, { duration = 1, interval = 1e-9 })
end)
