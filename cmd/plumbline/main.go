// Command plumbline streams Kafka feeds into event-time totals, recomputes them by the day, and says why the two differ.
package main

import "github.com/plumbline/plumbline/cmd/plumbline/cli"

func main() { cli.Main() }
