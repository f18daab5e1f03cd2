// Holds LIVE_MB, prints "ready", and from the first line of input on does what SCENARIO says.
//
//	incident SCENARIO LIVE_MB
package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"time"
)

type node struct {
	next    *node
	payload [56]byte
}

var kept *node
var sink []byte

func keep(kilobytes int) {
	for i := 0; i < kilobytes*16; i++ {
		kept = &node{next: kept}
	}
}

func discard(kilobytes int) {
	for i := 0; i < kilobytes; i++ {
		sink = make([]byte, 1024)
	}
}

var scenarios = map[string]func(){
	"garbage": func() { discard(1000) },
	"busy": func() {
		discard(3000)
		time.Sleep(5 * time.Millisecond)
	},
	"calm": func() {
		discard(500)
		time.Sleep(10 * time.Millisecond)
	},
	"leak": func() {
		keep(100)
		discard(2000)
		time.Sleep(10 * time.Millisecond)
	},
	"stats": func() {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
	},
	"collect": func() {
		runtime.GC()
		time.Sleep(10 * time.Millisecond)
	},
}

func main() {
	megabytes, _ := strconv.Atoi(os.Args[2])
	keep(megabytes << 10)
	fmt.Println("ready")
	fmt.Scanln()
	for step := scenarios[os.Args[1]]; ; {
		step()
	}
}
