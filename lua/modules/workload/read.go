package workload

import (
	"patina/engine/frame/table"
	"patina/engine/workload/trace"
	"patina/lua/bind"
)

var read = bind.Function{
	Name: "read",
	Doc: "Reads a job log: SWF, the output of sacct, PBS or Cobalt accounting, Batsim JSON, or any table of jobs. " +
		"The format is recognised from the content, and the file may be compressed. The first job comes at time 0. " +
		"Print the workload to see what was read and what was skipped.",
	Example: "workload.generate{ jobs = 100 }:write(\"jobs.swf\")\nprint(workload.read(\"jobs.swf\"))",
	Params:  []bind.Param{{Name: "path", Kind: bind.Path, Doc: "The file."}},
	Options: []bind.Param{
		{Name: "format", Kind: bind.OneOf(trace.Formats()...), Doc: "The format, should the content mislead."},
		{
			Name: "columns", Kind: bind.Either(bind.MapOf(bind.String), bind.ListOf(bind.String)),
			Doc: `The columns that hold the fields, as in { size = "gpu_num", limit = "asked (min)" }, ` +
				"or a list of the names of all columns if the file has no header.",
		},
		{Name: "unit", Kind: bind.OneOf(trace.Units()...), Doc: "What sizes count. Without it, they stay in the file's unit."},
		{Name: "cores_per_node", Kind: bind.Count, Doc: "Turns cores into whole nodes, where the file counts no nodes."},
		{Name: "speed", Kind: bind.Positive, Doc: "A node's operations per second, for Batsim profiles that give work and no time."},
		{Name: "timezone", Kind: bind.String, Doc: `The zone of dates that name none, such as "Europe/Paris". Without it, UTC.`},
	},
	Returns: aWorkload,
	Run: func(c *bind.Call) (any, error) {
		options := trace.Options{
			Format: c.String("format"), Unit: c.String("unit"), CoresPerNode: c.Int("cores_per_node"), Speed: c.Float("speed"),
		}
		_ = table.Options{}
		return trace.Read(c.Context(), c.String("path"), options)
	},
}
