package trace

import (
	"patina/engine/files"
	"patina/engine/frame/table"
)

// delimited is the sheet of a table that a person or a spreadsheet may have saved.
type delimited struct {
	*table.Reader
	fields []*table.Field
}

func openDelimited(in *input) (*delimited, error) {
	r, err := table.NewReader(in.ctx, in.path, files.NewLines(in), in.options.Options)
	if err != nil {
		return nil, placed(err)
	}
	return &delimited{r, r.Fields()}, nil
}

func (d *delimited) Err() error { return placed(d.Reader.Err()) }

func (d *delimited) cell(i int) []byte { return d.fields[i].Bytes() }

func (d *delimited) unit(i int) *table.Unit { return &d.fields[i].Unit }

func (d *delimited) number(i int) (float64, error) {
	value, err := d.fields[i].Quantity(d.fields[i].Unit.Base)
	return value, placed(err)
}

func (d *delimited) seconds(i int) (float64, error) {
	value, err := d.fields[i].Seconds()
	return value, placed(err)
}

func (d *delimited) moment(i int) (float64, error) {
	value, err := d.fields[i].Time()
	return value, placed(err)
}

// unreadable stops at a bad cell, since it may show that the whole column is misunderstood.
func (*delimited) unreadable(err error) error { return err }
