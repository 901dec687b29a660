---@meta globals
-- Generated from the declarations under lua/modules by `go generate ./lua/modules`. Do not edit.

--- Describes a function, a module or any other value. Given text, it shows the topic or the page of the manual with that name, and otherwise searches both. Given nothing, it lists the modules.
---
--- ```lua
--- help(inspect)
--- help "inspect.depth"
--- help "cycle"
--- ```
---@param topic? any # A value, a name or words to look for.
function help(topic) end

---@class inspect.Options
---@field depth? integer # Tables nested deeper show as `{...}`. Default: 20.
---@field items? integer # The most entries shown of each table. All, if left out.
---@field width? integer # A table wider than this many columns is broken into lines. Default: 100.

--- Writes any value as readable text. A table shows its list first and then its keys in order; one that contains itself shows `<cycle>`. Plain data comes out as Lua that would make it again.
---
--- ```lua
--- print(inspect({ 1, 2, name = "mira", racks = { 48 } }))
--- ```
---@param value? any # What to show.
---@param options? inspect.Options
---@return string
---@overload fun(options?: inspect.Options): string
function inspect(value, options) end
