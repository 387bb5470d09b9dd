// Command omptel, in this folder, is libomptel.so: an OMPT tool that traces
// OpenMP target offloading. Build it with make, which supplies the link flags.
package main

import "C"

import "omptel/tool"

// The loader does not run this: ompt_start_tool (tool/start.c) starts the Go
// runtime later, on a thread of its own, and only if the process can bear it.
func init() { go tool.Serve() }

func main() {}
