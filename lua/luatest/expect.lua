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
  local margin = math.max(math.abs(want), 1) * (tolerance or 1e-9)
  demand(type(got) == "number" and math.abs(want - got) <= margin, "got %s, want about %s", got, want)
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

local function with_file(path, mode, method, argument)
  local handle = assert(io.open(path, mode))
  local result = assert(handle[method](handle, argument))
  assert(handle:close())
  return result
end

function expect.file(path, content) return with_file(path, "wb", "write", content) and path end

function expect.read(path) return with_file(path, "rb", "read", "*a") end
