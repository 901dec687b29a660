-- Runs the chunks on standard input, one a line, and prints on one line what each returns or raises.
-- Patina and lua5.1 both run this file, and must print the same.
local function show(value)
  if type(value) == "string" then
    return (("%q"):format(value):gsub("\n", "n"):gsub("[%c\128-\255]", function(c) return "\\" .. c:byte() end))
  elseif type(value) == "number" then
    return value ~= value and "nan" or value == 0 and "0" or tostring(value)
  elseif type(value) == "boolean" then
    return tostring(value)
  end
  return type(value)
end

local function describe(ok, ...)
  local parts = { ok and "=" or "error" }
  for i = 1, select("#", ...) do
    parts[i + 1] = show((select(i, ...)))
  end
  return table.concat(parts, " ")
end

for line in io.lines() do
  local chunk = loadstring(line, "=case")
  print(chunk and describe(pcall(setfenv(chunk, setmetatable({}, { __index = _G })))) or "syntax error")
end
