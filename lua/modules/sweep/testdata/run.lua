-- luacheck: ignore 11

local function column(rows, name)
  local values = {}
  for i = 1, #rows do
    values[i] = rows[i][name]
  end
  return values
end

local function at_one_point(each) return sweep.run({ over = { x = { 1 } }, each = each })[1] end

test("points share nothing, whatever the number of workers", function()
  local calls, stream = 0, {}
  local function each(p)
    calls, leak = calls + 1, (leak or 0) + 1
    stream[#stream + 1] = math.random()
    p.box.count = p.box.count + 1
    return { count = calls + leak + #stream + p.box.count, draw = stream[1] }
  end
  local over = { x = { 1, 2, 3, 4, 5 }, box = { { count = 0 } } }
  local one = sweep.run({ over = over, each = each, workers = 1 })
  expect.equal(column(one, "count"), { 4, 4, 4, 4, 4 })
  expect.equal(column(sweep.run({ over = over, each = each, workers = 3 }), "draw"), column(one, "draw"))
  expect.equal(one[1].draw == one[2].draw, false)
  expect.equal(sweep.run({ over = over, each = each, seed = 2 })[1].draw == one[1].draw, false)
  expect.equal(calls, 0)
  for _, name in ipairs({ "calls", "leak", "stream", "over.box[1]" }) do
    expect.warning("a write to " .. name .. " is lost")
  end
end)

test("an axis value is still the variable that holds it", function()
  local fast, slow = function() end, { name = "slow" }
  local speeds = { [fast] = 2, [slow] = 1, [3] = 3 }
  local rows = sweep.run({
    over = { rule = { fast, slow, 3 } },
    each = function(p) return speeds[p.rule] end,
  })
  expect.equal(column(rows, "value"), { 2, 1, 3 })
  expect.equal(column(rows, "rule"), { "1", "slow", "3" })
end)

test("a global that one level needs is not seen by the others", function()
  bonus = 5
  local function with() return bonus end
  local function without() return 0 end
  local rows = sweep.run({
    over = { f = { with, without, with } },
    workers = 1,
    each = function(p) return p.f() end,
  })
  expect.equal(column(rows, "value"), { 5, 0, 5 })
end)

test("what a point may return", function()
  local function result() return lab.trial(90) end
  local function one_row() return frame.new({ { a = 1 } }) end
  local function extended(p)
    p.ok = true
    return p
  end
  expect.equal(at_one_point(result).mean_wait, 90)
  expect.equal(at_one_point(one_row).a, 1)
  expect.equal(at_one_point(extended).ok, true)
  for complaint, value in pairs({ ["but 7 has no name"] = { 7 }, ["but inner is an empty table"] = { inner = {} } }) do
    expect.error(complaint, at_one_point, function() return value end)
  end
  expect.error("or a simulation's result, got nil", at_one_point, function() end)
end)

test("a failed point is named, and the rest are kept", function()
  local problem = expect.error("2 of 4 points failed", sweep.run, {
    over = { x = { 1, 2, 3, 4 } },
    workers = 1,
    each = function(p)
      if p.x == 3 then
        os.exit(0)
      end
      return assert(p.x ~= 2, "no twos") and p.x
    end,
  })
  expect.contains(problem, "point 2 (x = 2): testdata/run.lua:")
  expect.contains(problem, "point 3 (x = 3): os.exit(0) was called")
  expect.equal(column(sweep.partial(), "value"), { 1, 4 })
  at_one_point(type)
  expect.equal(sweep.partial(), nil)
end)

test("what cannot travel is refused before anything runs", function()
  local journal = assert(io.open("journal", "w"))
  expect.error("journal, which each uses, is an open file", at_one_point, function()
    io.open("ran", "w"):close()
    journal:write("x")
  end)
  expect.equal(io.open("ran"), nil)
  expect.error("over.x[2] is a coroutine", sweep.run, { over = { x = { 1, coroutine.create(print) } }, each = type })
end)

test("a sweep within a sweep", function()
  local row = at_one_point(function(p)
    local inner = sweep.run({
      over = { y = { 10, 20 } },
      each = function(q) return p.x + q.y end,
    })
    return inner[1].value + inner[2].value
  end)
  expect.equal(row.value, 32)
end)

test("wrong calls", function()
  local function refuses(complaint, options)
    options.over, options.each = options.over or { x = { 1 } }, type
    expect.error(complaint, sweep.run, options)
  end
  refuses("at least one axis", { over = {} })
  refuses("over.x must be a list", { over = { x = 5 } })
  refuses("over.x[2] must be a value", { over = { x = { 1, nil, 3 } } })
  refuses("over.x[1] is NaN", { over = { x = { 0 / 0 } } })
  refuses("from 1 to 4096", { workers = 4097 })
  refuses('did you mean "partition"', { slurm = { partiton = "short" } })
  refuses('such as "90m" or "1:30:00"', { slurm = { time = 0 } })
  refuses("slurm.time", { slurm = { time = "soon" } })
  refuses("an option with its value", { slurm = { options = { "job.sh" } } })
  expect.error('did you mean "x"', at_one_point, function(p) return p.X end)
end)

test("a point that redirects its output does so for itself alone", function()
  sweep.run({
    over = { x = { 1, 2 } },
    workers = 1,
    each = function(p)
      if p.x == 1 then
        io.output("redirected")
      end
      io.write(p.x)
      return {}
    end,
  })
  expect.equal(expect.read("redirected"), "1")
end)

test("every point has its own copy of a random stream", function()
  local stream = stats.random(7)
  local rows = sweep.run({
    over = { x = { 1, 2 } },
    each = function() return stream:uniform(0, 1) end,
  })
  local first = stream:uniform(0, 1)
  expect.equal(column(rows, "value"), { first, first })
  expect.warning("a write to stream is lost")
end)
