package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"patina/engine/frame/table"
	"patina/engine/units"
)

// A sheet is a table being read: a delimited file, or a dump of sacct. Columns count from 0.
type sheet interface {
	Headings() []string
	Next() bool
	Line() int
	Err() error

	cell(column int) []byte
	unit(column int) *table.Unit // of bare numbers; it may be set
	// These give NaN for a cell that is empty or a word such as None.
	number(column int) (float64, error)
	seconds(column int) (float64, error)
	moment(column int) (float64, error)
	// unreadable is told why the row could not be read. It skips the row, or returns an error.
	unreadable(err error) error
}

const absent = -1

// A sheetReader makes jobs of a sheet's rows.
type sheetReader struct {
	*log
	sheet     sheet
	headings  []string
	at        [fieldCount]int  // each field's column, or absent
	converted [fieldCount]bool // whether its numbers have a unit
	slurm     bool
	sizeFrom  field // which may be absent for sacct, whose AllocTRES then gives it

	riders      []*rider
	cores, gpus []float64
	steps, cut  int
}

func readSheet(in *input, s sheet) (*log, error) {
	r := &sheetReader{log: newLog(in, "table", ""), sheet: s, headings: s.Headings()}
	if dump, ok := s.(*dump); ok {
		dump.log, r.slurm = r.log, true
	}
	switch r.slurm = r.slurm || in.options.Format == "sacct" || isSlurmHeader(r.headings); {
	case r.slurm:
		r.source.Format = "sacct"
	case slices.Contains(r.headings, "QUEUED_TIMESTAMP"):
		r.source.Format = "ALCF table"
	}
	if err := r.findColumns(); err != nil {
		return nil, err
	}
	r.coresWereHeld = r.slurm && !(r.has(fieldCores) && table.Key(r.headings[r.at[fieldCores]]) == "reqcpus")
	r.chooseRiders()
	r.noteColumns()
	for s.Next() {
		if err := r.readRow(); err != nil {
			return nil, err
		}
	}
	if err := s.Err(); err != nil {
		return nil, err
	}
	r.addColumns()
	r.noteDoubts()
	return r.log, nil
}

func (r *sheetReader) has(f field) bool { return r.at[f] != absent }

func (r *sheetReader) findColumns() error {
	// A column that the user gave to one field is not taken for another by its name.
	unclaimed := slices.Clone(r.headings)
	var given [fieldCount]bool
	for f := range fieldCount {
		name := r.in.options.Columns[f.String()]
		if f == fieldStart {
			name = cmp.Or(name, r.in.options.Columns["start"])
		}
		if given[f] = name != ""; !given[f] {
			continue
		}
		if r.find(f, r.headings, name); !r.has(f) {
			return fmt.Errorf("for %s: %w", f, table.MissingColumn(r.headings, name))
		}
		if _, unit := table.SplitUnit(name); unit != (table.Unit{}) {
			*r.sheet.unit(r.at[f]) = unit
		}
		if f != fieldSize && f != fieldSubmit {
			unclaimed[r.at[f]] = ""
		}
	}
	for f := range fieldCount {
		if !given[f] {
			r.find(f, unclaimed, f.names()...)
		}
	}
	for f := range fieldCount {
		r.converted[f] = r.has(f) && *r.sheet.unit(r.at[f]) != table.Unit{}
	}
	r.chooseSize(given[fieldSize])
	return r.checkColumns()
}

func (r *sheetReader) find(f field, headings []string, names ...string) {
	minutes := table.Unit{Base: "s", Size: units.Minute}
	column, unit := table.Match(headings, names...)
	if f > fieldLimit && unit != (table.Unit{}) { // node_hours is no count of nodes
		column = slices.IndexFunc(headings, func(heading string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return table.Key(name) == table.Key(heading) })
		})
		unit = table.Unit{}
	}
	for i := 0; column == absent && f >= fieldWait && f <= fieldLimit && i < len(names); i++ {
		if column, _ = table.Match(headings, names[i]+"_min"); column != absent { // here it is no minimum
			unit = minutes
		}
	}
	if r.at[f] = column; column == absent {
		return
	}
	if table.Key(headings[column]) == "timelimitraw" {
		unit = minutes
	}
	if own := r.sheet.unit(column); *own == (table.Unit{}) {
		*own = unit
	}
}

// chooseSize picks the column that gives sizes, and works out their unit.
func (r *sheetReader) chooseSize(given bool) {
	options := r.in.options
	counts := []field{fieldNodes, fieldCores, fieldGPUs}
	wanted := slices.IndexFunc(counts, func(f field) bool { return f.String() == options.wantedUnit() && r.offers(f) })
	switch first := slices.IndexFunc(counts, r.offers); {
	case given || r.has(fieldSize) && wanted <= 0 || first < 0:
		r.sizeFrom, r.source.Unit = fieldSize, cmp.Or(options.wantedUnit(), unitNodes)
		if r.source.Unit == unitNodes && options.CoresPerNode > 0 {
			r.source.Unit = unitCores
		}
		if same := slices.IndexFunc(counts, func(f field) bool { return r.at[f] == r.at[fieldSize] }); same >= 0 {
			r.source.Unit = counts[same].String()
		}
	case wanted >= 0:
		r.sizeFrom, r.source.Unit = counts[wanted], counts[wanted].String()
	default:
		r.sizeFrom, r.source.Unit = counts[first], counts[first].String()
	}
}

func (r *sheetReader) checkColumns() error {
	var missing, example []string
	need := func(present bool, f field, plain, slurm string) {
		if r.slurm {
			plain = slurm
		}
		if !present {
			missing, example = append(missing, plain), append(example, f.String()+` = "..."`)
		}
	}
	need(r.has(fieldSubmit), fieldSubmit, "the submission time (such as submit or submit_time)", "the submission time (Submit)")
	need(r.has(fieldRuntime) || r.has(fieldStart) && r.has(fieldEnd), fieldRuntime,
		"the run time (such as runtime or elapsed, or start and end)", "the run time (Elapsed, or Start and End)")
	need(r.sizeFrom != fieldSize || r.has(fieldSize), fieldSize, "the size (such as size, nodes, cores or gpus)", "the size (NNodes or NCPUS)")
	if missing == nil {
		return nil
	}
	advice := "name yours, as in columns = { " + strings.Join(example, ", ") + " }"
	if r.slurm {
		advice = "this gives a usable dump:\n  " + sacctCommand
	}
	const mostListed = 120
	return fmt.Errorf("no column gives %s; the columns are %.40q; %s",
		strings.Join(missing, ", nor "), r.headings[:min(len(r.headings), mostListed)], advice)
}

// noteColumns says where the fields that matter most were found.
func (r *sheetReader) noteColumns() {
	var found []string
	for _, f := range []field{fieldSubmit, r.sizeFrom, fieldRuntime, fieldLimit} {
		name := f.String()
		if f == r.sizeFrom {
			name = fieldSize.String()
		}
		switch {
		case r.has(f) && table.Key(r.headings[r.at[f]]) != name:
			found = append(found, name+" is "+r.headings[r.at[f]])
		case f == fieldRuntime && !r.has(f):
			found = append(found, fmt.Sprintf("runtime is %s less %s", r.headings[r.at[fieldEnd]], r.headings[r.at[fieldStart]]))
		}
	}
	if found != nil {
		r.note("%s", strings.Join(found, ", "))
	}
}

func (r *sheetReader) noteDoubts() {
	if r.steps > 0 {
		r.note("%s left out, as a step is no job", units.Plural(r.steps, "step"))
	}
	if r.cut > 0 {
		r.warn("sacct cut %s short, losing the last digits; use --parsable2", units.Plural(r.cut, "duration"))
	}
	over := 0
	for i, limit := range r.jobs.Limit {
		if limit > 0 && r.jobs.Runtime[i] > 2*limit {
			over++
		}
	}
	if over > max(1, len(r.jobs.Limit)/4) {
		r.warn(`%s ran over twice the limit; if limits are in minutes, give columns = { limit = "%s (min)" }`,
			units.Plural(over, "job"), r.headings[r.at[fieldLimit]])
	}
}
