-- luacheck: read globals oven, globals loaf
test("defaults fill in, and options may follow a parameter that is left out", function()
  expect.equal({ oven.echo() }, { 7, false, 0, {} })
  expect.equal({ oven.echo(2, { glaze = { layers = 1 }, "1h", 5 }) }, { 2, true, 120, { 3600, 5 } })
  expect.equal({ oven.echo({ glaze = { layers = 1, dry = 3 } }) }, { 7, false, 3, {} })
end)

test("a wrong argument is named", function()
  expect.error('oven.bake: flour is missing: it must be "wheat" or "rye"', oven.bake)
  expect.error('flour: unknown choice "whaet" (did you mean "wheat"?)', oven.bake, "whaet")
  expect.error("the options must be a table", oven.bake, "rye", 3)
  expect.error("too many arguments", oven.bake, "rye", {}, 1)
  expect.error("count must be a whole number, 1 or more, got 1.5", oven.echo, 1.5)
  expect.error("items[2] must be a loaf, got 3", oven.join, oven.staple(), 3)
  expect.error("weights.b must be a finite number", oven.names, { a = 1, b = 1 / 0 })
end)

test("a wrong option is named by its path", function()
  local function refuses(message, options) expect.error(message, oven.bake, "rye", options) end
  refuses('unknown option "wieght" (did you mean "weight"?)', { wieght = 1 })
  refuses("weight must be a positive number, got NaN", { weight = 0 / 0 })
  refuses("5 has no name", { 5 })
  refuses('(did you mean "milk"?)', { glaze = "mlik" })
  refuses('glaze: unknown field "layer"', { glaze = { layer = 1 } })
  refuses("glaze[2].layers is missing", { glaze = { { layers = 1 }, {} } })
  refuses('glaze must be "egg"', { glaze = true })
end)

test("results convert", function()
  local menu = oven.menu()
  expect.equal(menu, { a = { oven.staple() }, b = { 1, 2 }, c = true })
  expect.equal(next(menu), "a")
  expect.equal(next(oven.names({ z = 1, a = 2 })), "z")
  expect.equal(oven.none(), nil)
  expect.equal(oven.brand, "Acme")
  expect.equal(oven.join(oven.staple()), "[a loaf of spelt]")
end)

test("callbacks are checked, and their errors pass", function()
  expect.equal(oven.apply(function(loaf, n) return loaf.weight * n end), 6)
  expect.error("result must be a positive number, got nil", oven.apply, function() end)
  expect.error("stale", oven.apply, function() error("stale") end)
end)

test(
  "a Go panic is a Lua error",
  function() expect.error("oven.burn: internal error, please report it: smoke", oven.burn) end
)

test("objects", function()
  local loaf = oven.bake("rye", { weight = 3 })
  expect.equal({ loaf.weight, loaf.flour, loaf.crust, #loaf, loaf[2] }, { 3, "rye", "thick", 3, "y" })
  expect.equal({ loaf.age, loaf[0], loaf[4] }, {})
  expect.equal((loaf + loaf).weight, 6)
  expect.equal(tostring(loaf), "a loaf of rye")
  assert(oven.staple() == oven.staple() and oven.staple() ~= loaf)
end)

test("misused objects and modules", function()
  _G.loaf = oven.staple()
  for code, message in pairs({
    ["return loaf.crsut"] = 'did you mean "crust"',
    ["return loaf.recipe"] = "the recipe is secret",
    ["return loaf[1.5]"] = "whole number",
    ["return loaf.press(1)"] = "with a colon",
    ["return 1 + loaf"] = "the left side must be a loaf",
    ["loaf.weight = 1"] = "cannot be changed",
    ["return oven.bkae"] = 'did you mean "bake"',
  }) do
    expect.error(message, loadstring(code))
  end
end)
