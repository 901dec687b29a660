---@meta json
-- Generated from the declarations under lua/modules by `go generate ./lua/modules`. Do not edit.

--- Converts between JSON text and Lua values.
---@class jsonlib
---@field null table # Stands for null where nil cannot.
json = {}

---@class json.decode.Options
---@field null? any # What null becomes, such as json.null; nil if left out.

--- Reads JSON text. Arrays become lists, and objects tables whose keys keep their order.
---
--- ```lua
--- print(json.decode('{"nodes": [4, 8]}').nodes[2])
--- ```
---@param text string # One JSON value.
---@param options? json.decode.Options
---@return any
function json.decode(text, options) end

---@class json.encode.Options
---@field indent? integer # Spaces for each level; 0 puts everything on one line. Default: 0.

--- Writes a value as JSON text. A table is an array if its keys are 1, 2, 3 and so on, or if it is empty, and else an object with sorted keys. Numbers keep all their digits.
---
--- ```lua
--- print(json.encode({ nodes = { 4, 8 }, name = "mira" }, { indent = 2 }))
--- ```
---@param value? any # Tables, strings, finite numbers and booleans.
---@param options? json.encode.Options
---@return string
---@overload fun(options?: json.encode.Options): string
function json.encode(value, options) end

return json
