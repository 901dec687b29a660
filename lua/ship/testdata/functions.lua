-- luacheck: ignore 11 12 14 241

test("upvalues keep their sharing and their cycles", function()
  local count = 10
  local function bump() count = count + 1 end
  local ring = {}
  ring.next = ring
  local function factorial(n) return n < 2 and 1 or n * factorial(n - 1) end
  local got = post.call(function()
    bump()
    return { count, ring.next.next == ring, factorial(5) }
  end)
  expect.equal(got, { 11, true, 120 })
  expect.equal(count, 10)
end)

test("named globals travel, and no others", function()
  rate, unrelated = 3, coroutine.create(function() end)
  function triple(x) return rate * x end
  local got = post.call(function() return triple(4) end)
  expect.equal(got, 12)
  unrelated = nil
end)

test("metatables and environments", function()
  local Account = { rate = 2 }
  Account.__index = Account
  function Account:doubled() return self.balance * self.rate end
  local account = setmetatable({ balance = 4 }, Account)
  local fn = function() return account:doubled() + bonus + math.floor(0.5) end
  expect.equal(post.call(setfenv(fn, setmetatable({ bonus = 1 }, { __index = _G }))), 9)
end)

test("built-in values are the other state's own", function()
  local walk, strings, out, make, read = ipairs, string, io.stdout, post.note, post.note("").read
  local box = post.sealed({ size = 1 })
  local got = post.call(
    function() return { walk == ipairs, strings == string, out == io.stdout, read(make("hi")), box.size } end
  )
  expect.equal(got, { true, true, true, "hi", 1 })
  expect.error('did you mean "size"', post.call, function() return box.sise end)
end)

test("additions to built-in modules travel", function()
  function string.shout(s) return s:upper() .. "!" end
  table.answer, post.extra = 42, "more"
  local got = post.call(function() return { ("hey"):shout(), table.answer, post.extra } end)
  expect.equal(got, { "HEY!", 42, "more" })
  string.shout, table.answer, post.extra = nil, nil, nil
end)

test("required modules travel without their files", function()
  package.path = "./?.lua"
  expect.file("settings.lua", "return { alpha = 1 }")
  require("settings").alpha = 3
  os.remove("settings.lua")
  expect.file("later.lua", "return { beta = require('settings').alpha * 2 }")
  local got = post.repeated(function()
    os.remove("later.lua")
    return require("later").beta
  end)
  expect.equal(got, { 6, 6, 6 })
  expect.equal(package.loaded.later, nil)
end)

test("what cannot travel is named", function()
  local journal, settings = io.open("journal", "w"), { hooks = { coroutine.create(function() end) } }
  local words, door = coroutine.wrap(function() end), post.door()
  local function log() return journal end
  expect.error("journal, which log uses, is an open file", post.call, function() return log() end)
  expect.error("settings.hooks[1], which fn uses, is a coroutine", post.call, function() return settings end)
  expect.error("words, which fn uses, is a function that holds state", post.call, function() return words end)
  expect.error("door, which fn uses, is a door", post.call, function() return door end)
  shared_log = journal
  expect.error("shared_log, which fn uses, is an open file", post.call, function() return shared_log end)
  shared_log = nil
end)

test("a rewound copy forgets every write, and names the captured ones", function()
  local calls, seen = 0, { deep = {} }
  total = 0
  local got, written = post.repeated(function()
    calls, total, fresh = calls + 1, total + 1, (fresh or 0) + 1
    table.insert(seen.deep, 1)
    math.tally = (math.tally or 0) + 1
    return calls + total + fresh + #seen.deep + math.tally
  end)
  expect.equal(got, { 5, 5, 5 })
  for _, name in ipairs({ "calls", "seen", "total", "fresh" }) do
    expect.contains(written, name)
  end
end)

test("a key that came and went is a write, and so is a hole that was filled", function()
  local set, list = {}, { 1, nil, 3 }
  local got, written = post.repeated(function()
    set.b, list[2] = true, 2
    set.a = true
    local first = next(set)
    set.a, set.b = nil, nil
    return first
  end)
  expect.equal({ got, written }, { { "b", "b", "b" }, "set list" })
end)

test("reading is not writing, but drawing from a stream is", function()
  local rows, stream = { 1, 2, x = 0 / 0 }, post.counter()
  stream:next()
  local got, written = post.repeated(function() return #rows + stream:next() + #post.note("abc"):read() end)
  expect.equal(got, { 7, 7, 7 })
  expect.equal(written, "stream")
  expect.equal(stream:next(), 2)
end)

test("code that reaches globals by other means gets them all", function()
  local saved = { test, warnings }
  local check = expect
  test, warnings, expect, hidden = nil, nil, nil, 5
  local ok, got = pcall(post.call, function() return _G["hid" .. "den"] end)
  test, warnings, expect = saved[1], saved[2], check
  expect.equal({ ok, got }, { true, 5 })
end)
