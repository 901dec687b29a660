// Package thermal predicts how hot a node will run an app, and places apps so that the hottest node stays cool.
//
// Package sensor gives telemetry, Train turns it into a model of each node, Evaluate says how far those can be
// trusted, and Place chooses with them. The simulator sees only a Response. docs/thermal.md has the methods.
package thermal
