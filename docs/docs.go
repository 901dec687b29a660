// Package docs embeds the manual's pages, so that help can search and show them.
package docs

import "embed"

// Pages holds NAME.md for each page.
//
//go:embed *.md
var Pages embed.FS
