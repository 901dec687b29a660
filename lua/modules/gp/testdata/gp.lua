local rows = {}
for i = 1, 40 do
  rows[i] = { x = i / 8, z = i % 3, y = math.sin(i / 8), w = 100 + i, label = "row" }
end
local data = frame.new(rows)

test("one point has a closed form", function()
  local options =
    { outputs = "y", kernel = "rbf", length = 2, variance = 3, noise = 1, scale = false, optimize = false }
  local model = gp.train(frame.new { { x = 0, y = 8 } }, options)
  local mean, std = model:predict { x = 2 }
  local k = 3 * math.exp(-0.5)
  expect.near(mean[1], k / 4 * 8)
  expect.near(std[1], math.sqrt(3 - k * k / 4))
  expect.near(model.log_likelihood[1], -8 - math.log(2 * math.pi * 4) / 2)
  expect.equal({ model.length, model.variance, model.noise, model.kernel, model.rows }, { { 2 }, 3, 1, "rbf", 1 })
end)

test("rows and frames agree", function()
  local model = gp.train(data, { outputs = { "y", "w" } })
  expect.equal(model.inputs, { "x", "z" })
  local predicted, mean, std = model:predict(data), model:predict(data[7])
  expect.equal(predicted:names(), { "x", "z", "y", "y_std", "w", "w_std" })
  expect.near(mean[2], 107, 1e-3)
  expect.near(predicted[7].w, mean[2])
  expect.near(predicted[7].w_std, std[2], 1e-6)
  expect.equal(model:predict(data, { std = false }):names(), { "x", "z", "y", "w" })
  expect.equal(select(2, model:predict(data[7], { std = false })), nil)
  expect.equal(#model:predict(data:where { z = 9 }), 0)
  expect.contains(model, "matern52 kernel, 40 rows")
end)

test("the seed picks the subset", function()
  local function likelihood(seed)
    return gp.train(data, { outputs = "y", subset = 10, seed = seed, optimize = false }).log_likelihood[1]
  end
  expect.equal(likelihood(1), likelihood(1))
  expect.equal(likelihood(1) == likelihood(2), false)
end)

test("the cubic kernel takes theta", function()
  expect.equal(gp.train(data, { outputs = "y", inputs = "x", kernel = "cubic", optimize = false }).theta, { 0.01 })
  expect.error("takes theta", gp.train, data, { outputs = "y", kernel = "cubic", length = 1 })
  expect.error("for the cubic kernel", gp.train, data, { outputs = "y", theta = 1 })
end)

test("refusals", function()
  expect.error('did you mean "label"', gp.train, data, { outputs = "lable" })
  expect.error("label", gp.train, data, { outputs = "y", inputs = "label" })
  expect.error("named twice", gp.train, data, { outputs = "y", inputs = { "x", "y" } })
  expect.error("at least one column", gp.train, data, { outputs = "y", inputs = {} })
  expect.error("2 lengths for 3 inputs", gp.train, data, { outputs = "y", length = { 1, 2 } })
  expect.error("1e-100", gp.train, data, { outputs = "y", length = 1e-300 })
  expect.error("no rows", gp.train, data:where { z = 9 }, { outputs = "y" })
  expect.error('row 2: "y" has no value', gp.train, frame.new { { x = 1, y = 1 }, { x = 2 } }, { outputs = "y" })
  local model = gp.train(data, { outputs = "y", inputs = "x" })
  expect.error('"x" of the row must be a finite number, got nil', model.predict, model, { y = 1 })
  expect.error("1e100", model.predict, model, { x = 1e200 })
end)
