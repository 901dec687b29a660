local pool = replica.start { workers = 4, faults = { corrupt = 2 } }
local items = {}
for i = 1, 60 do
  items[i] = i
end

test("two liars are outvoted, and get no more tasks", function()
  local function describe(x) return { x, tostring(x), {} } end
  repeat -- until the liars have had their turns, which a busy host may delay
    local results = pool:map(describe, items, { mode = "resilient" })
    for i = 1, #items do
      expect.equal(results[i], describe(i))
    end
  until #pool:workers():where { state = "distrusted" } == 2
  local workers = pool:workers()
  expect.equal({ workers[1].state, workers[3].outvoted, workers[4].outvoted }, { "distrusted", 0, 0 })
end)

-- Gives what differs from one process to the next.
local function parent() return io.popen("echo $PPID"):read("*n") end

test("results agree by content, or by the function same", function()
  local first = pool:workers()[3].pid
  local function filled_in_either_order()
    local t = parent() == first and { a = 1, b = 0 / 0 } or { b = 0 / 0, a = 1 }
    t.self = t
    return t
  end
  expect.equal(pool:map(filled_in_either_order, { 1 }, { mode = "resilient" })[1].a, 1)

  local _, errors = pool:map(parent, { 1 }, { mode = "resilient" })
  expect.contains(errors[1], "never agree")
  assert(pool:map(parent, { 1 }, { mode = "resilient", same = function(a, b) return a > 0 and b > 0 end })[1])
  expect.error("same: ", pool.map, pool, parent, { 1 }, { mode = "resilient", same = function(a) return a.x end })
end)

test("a policy decides the copies", function()
  local function policy(task, workers)
    assert(#workers == 2 and workers[1].mttf > 0 and task.resilience > 0 and task.survival <= 1)
    return task.item == "twice" and 2 or 1
  end
  local job = pool:submit(string.upper, { "once", "twice", "twice" }, { copies = policy })
  expect.equal(job:wait(), { "ONCE", "TWICE", "TWICE" })
  expect.equal(#pool:log(job.id):where { outcome = "cancelled" }, 2)
end)

test("a policy that fails stops its job, and not the manager", function()
  for part, policy in pairs {
    ["from 1 to 1000, got 0"] = function() return 0 end,
    ['did you mean "runtime"'] = function(task) return task.runtiem end,
    ["ran past its limit"] = function()
      while true do
        os.time()
      end
    end,
  } do
    expect.error(part, pool.map, pool, "sleep", { 0 }, { copies = policy })
  end
  expect.equal(pool:workers():col("failures"):sum(), 0)
end)

test("a worker can be trusted again", function()
  pool:trust("worker-1")
  expect.equal(pool:workers()[1].state, "alive")
  expect.error('did you mean "worker-1"', pool.trust, pool, "worker1")
end)
