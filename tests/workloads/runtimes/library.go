// A Go runtime for another program to load.
package main

import "C"
import "runtime"

//export Collect
func Collect(count C.int) C.int {
	var stats runtime.MemStats
	for ; count > 0; count-- {
		runtime.GC()
	}
	runtime.ReadMemStats(&stats)
	return C.int(stats.NumGC)
}

func main() {}
