// Package replica is a runtime for independent tasks on workers that die, hang and lie, after ARRIA in Simon and
// Dorband's paper on adaptive replication. Its payloads are opaque bytes.
//
// The three processes are packages [patina/engine/replica/manager], [patina/engine/replica/worker] and
// [patina/engine/replica/client]; [patina/engine/replica/pool] starts all three on one host. Below them:
//
//   - protocol has the vocabulary and the messages
//   - link carries messages over NATS, sealed with the pool's token
//   - broker embeds a NATS server
//   - joblog stores jobs and results in SQLite
//   - dispatch decides what runs where, without any I/O
//
// This package holds only the tests that run them together.
package replica
