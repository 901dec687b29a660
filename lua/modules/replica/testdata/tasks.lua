local pool = replica.start { workers = 2, slots = 2 }

test("a function brings what it captures, and each task gets a fresh copy", function()
  local weights, calls = { 10, 20 }, 0
  local function weigh(item)
    calls = calls + 1
    return { total = item[1] * weights[1] + item[2] * weights[2], calls = calls }
  end
  local items = {}
  for i = 1, 50 do
    items[i] = { i, 1 }
  end
  local results, errors = pool:map(weigh, items)
  for i = 1, 50 do
    expect.equal(results[i], { total = 10 * i + 20, calls = 1 })
  end
  expect.equal(errors, {})
  expect.equal(pool:map(weigh, {}), {})
end)

test("random numbers depend on the seed and the task alone", function()
  local function draw() return math.random() end
  local first = pool:map(draw, { 0, 0 }, { mode = "resilient" })
  expect.equal(pool:map(draw, { 0, 0 }), first)
  assert(first[1] ~= first[2] and pool:map(draw, { 0 }, { seed = 2 })[1] ~= first[1])
end)

test("an error is its task's result, with a traceback, and is not tried again", function()
  local function inner() error("no luck") end
  local job = pool:submit(function(x)
    if x == 2 then
      inner()
    end
    return x == 3 and print or x == 4 and os.exit(3) or x
  end, { 1, 2, 3, 4 }, { mode = "fast" })
  local results, errors = job:wait()
  expect.equal(results, { 1 })
  expect.contains(errors[2], "no luck")
  expect.contains(errors[2], "in function 'inner'")
  expect.contains(errors[3], "the result")
  expect.contains(errors[4], "os.exit")
  expect.warning("3 of 4 tasks failed")
  expect.equal(#pool:log(job.id), 4)
end)

test("a timeout stops an endless loop", function()
  local _, errors = pool:map(function()
    while true do
      pcall(error)
    end
  end, { 1 }, { timeout = 0.05 })
  expect.contains(errors[1], "timed out")
end)

test("fft agrees with the definition", function()
  local re, im = { 3, -1, 4, 1, -5, 9, 2 }, { 2, 7, 1, -8, 2, 8, 1 }
  local results = pool:map("fft", { { re = re, im = im }, { 1, 1 } })
  for k = 1, #re do
    local x, y = 0, 0
    for n = 1, #re do
      local angle = -2 * math.pi * (k - 1) * (n - 1) / #re
      x, y =
        x + re[n] * math.cos(angle) - im[n] * math.sin(angle), y + re[n] * math.sin(angle) + im[n] * math.cos(angle)
    end
    expect.near(results[1].re[k], x)
    expect.near(results[1].im[k], y)
  end
  expect.equal(results[2], { re = { 2, 0 }, im = { 0, 0 } })
end)

test("the other services", function()
  expect.equal(pool:services(), { "fft", "lua", "search", "sleep", "sort" })
  expect.equal(pool:map("sort", { { 3, -1, 2 }, { "b", "a" }, {} }), { { -1, 2, 3 }, { "a", "b" }, {} })
  local list = { "a", { 1 }, "a" }
  local keys = { { key = "a", list = list }, { key = { 1 }, list = list }, { key = 1, list = list } }
  expect.equal(pool:map("search", keys), { 1, 2, false })
  expect.equal(pool:map("sleep", { 0, "10ms" }), { 0, 0.01 })
end)

test("a service names what is wrong with an item", function()
  for _, case in ipairs {
    { "sort", { 1, "a" }, "mixes numbers and strings" },
    { "sort", { 0 / 0 }, "item[1]" },
    { "fft", {}, "got 0 and 0" },
    { "fft", { re = { 1 }, im = {} }, "got 1 and 0" },
    { "search", { key = 1 }, "list" },
    { "sleep", -1, "duration" },
  } do
    expect.contains(select(2, pool:map(case[1], { case[2] }))[1], case[3])
  end
end)

test("what no pool could run is refused at once", function()
  for part, options in pairs {
    ['did you mean "resilient"'] = { mode = "resiliant" },
    ["below 1"] = { target = 1 },
    ["positive duration"] = { timeout = 0 },
    ["1 to 1000"] = { copies = 1001 },
    ["same has no effect"] = { same = rawequal },
    ["no worker has what the job needs"] = { needs = { cores = 1e6 } },
    ["needs.memory"] = { needs = { memory = "plenty" } },
    ["a job's id"] = { id = "" },
  } do
    expect.error(part, pool.map, pool, "sleep", { 0 }, options)
  end
  expect.error('did you mean "sort"', pool.map, pool, "srot", {})
  expect.error("items[2]", pool.map, pool, "sleep", { 0, coroutine.create(function() end) })
  expect.error("no job", pool.job, pool, "none")
  expect.error("limit of 1024 workers", replica.start, { workers = 1025 })
  expect.equal(pool:map("sleep", { 0 }, { needs = { cores = 1, memory = "1 MiB" }, timeout = 1e300 }), { 0 })
end)

test("a closed pool says so", function()
  pool:close()
  pool:close()
  expect.error("the pool is closed", pool.workers, pool)
  expect.equal(tostring(pool), "closed pool")
end)
