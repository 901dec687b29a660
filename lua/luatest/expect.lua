-- The assertions that package luatest gives to tests written in Lua.
-- luacheck: globals expect, read globals warnings
expect = {}

local function same(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then
    return a == b
  end
  for key, value in pairs(a) do
    if not same(value, rawget(b, key)) then
      return false
    end
  end
  for key in pairs(b) do
    if rawget(a, key) == nil then
      return false
    end
  end
  return true
end

local function show(value)
  if type(value) ~= "table" then
    return type(value) == "string" and ("%q"):format(value) or tostring(value)
  end
  local parts = {}
  for key, item in pairs(value) do
    parts[#parts + 1] = (key == #parts + 1 and "" or tostring(key) .. " = ") .. show(item)
  end
  return "{ " .. table.concat(parts, ", ") .. " }"
end

local function demand(holds, complaint, got, want)
  if not holds then
    error(complaint:format(show(got), show(want)), 3)
  end
end

local function includes(text, part) return tostring(text):find(part, 1, true) ~= nil end

function expect.equal(got, want, what)
  demand(same(got, want), tostring(what or "value"):gsub("%%", "%%%%") .. ": got %s, want %s", got, want)
end

function expect.near(got, want, tolerance)
  local close = type(got) == "number" and math.abs(got - want) <= (tolerance or 1e-9) * math.max(1, math.abs(want))
  demand(close, "got %s, want about %s", got, want)
end

function expect.contains(text, part) demand(includes(text, part), "%s does not contain %s", text, part) end

function expect.error(part, fn, ...)
  local ok, problem = pcall(fn, ...)
  demand(not ok, "got %s, want an error with %s", problem, part)
  demand(includes(problem, part), "the error %s does not contain %s", problem, part)
  return problem
end

function expect.warning(part)
  local given = warnings() ---@diagnostic disable-line: undefined-global
  demand(includes(given, part), "the warnings %s do not contain %s", given, part)
end

function expect.file(name, text)
  local file = assert(io.open(name, "wb"))
  file:write(text)
  file:close()
  return name
end

function expect.read(name)
  local file = assert(io.open(name, "rb"))
  local text = file:read("*a")
  file:close()
  return text
end
