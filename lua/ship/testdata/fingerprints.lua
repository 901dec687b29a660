-- luacheck: read globals post

local function of(source) return (post.fingerprints(assert(loadstring(source))())) end

test("whatever can change a result changes the fingerprint", function()
  local seen = {}
  for _, source in ipairs({
    "return function() return 1 end",
    "return function() return 2 end",
    "return function() return '1' end",
    "return function() return function() return 1 end end",
    "return function() return function() return 2 end end",
    "local x = 1; return function() return x end",
    "local x = 2; return function() return x end",
    "local x = { 1 }; return function() return x end",
    "local x = { a = 1, b = 2 }; return function() return x end",
    "local x = { b = 2, a = 1 }; return function() return x end",
    "local x = setmetatable({ 1 }, {}); return function() return x end",
    "local t = {}; local x = { t, t }; return function() return x end",
    "local x = { {}, {} }; return function() return x end",
    "local x = math.floor; return function() return x end",
    "local x = math.ceil; return function() return x end",
    "local x = post.note('a'); return function() return x end",
    "local x = post.note('b'); return function() return x end",
    "g = 1; return function() return g end",
    "g = 2; return function() return g end",
    "g = nil; return function() return g end",
    "package.loaded.m = { 1 }; return function() return require('m') end",
    "package.loaded.m = { 2 }; return function() return require('m') end",
    "return function() return math.pi end",
    "math.pi = 3; return function() return math.pi end",
  }) do
    local fingerprint = of(source)
    expect.equal(seen[fingerprint], nil, source)
    seen[fingerprint] = source
  end
end)

test("nothing else does", function()
  local plain = of("local x = { 1 }; return function() return x, cli end")
  require("cli")
  expect.equal(of("other = cli\n\nlocal renamed = { 1 } -- note\nreturn function()\n  return renamed, cli\nend"), plain)
end)

test("a later root does not depend on its neighbours, but on what it shares with the first", function()
  local shared = { 1 }
  local _, a, b = post.fingerprints({ shared }, { 2 }, shared)
  local _, twin, moved = post.fingerprints({ shared }, { 1 }, { 2 })
  expect.equal(moved, a)
  expect.equal(twin == b, false)
end)
