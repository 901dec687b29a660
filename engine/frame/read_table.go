package frame

import (
	"context"

	"patina/engine/frame/table"
)

// ReadTable is Read for a caller that has opened the table already, to look at its header. The columns that asText
// names are kept as text.
func ReadTable(ctx context.Context, r *table.Reader, asText []string) (*Frame, error) {
	return readTable(ctx, r, asText)
}
