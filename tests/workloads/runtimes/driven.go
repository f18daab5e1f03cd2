// Takes "COMMAND COUNT" lines, and answers each with the runtime's own account as JSON.
package main

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

type node struct {
	next    *node
	payload [120]byte
}

var kept *node
var sink atomic.Value
var result uint64

func churn(megabytes int) {
	for i := 0; i < megabytes*32; i++ {
		sink.Store(make([]byte, 32<<10))
	}
}

// Allocates and collects at every depth, so that the runtime's functions meet the stack's end.
func descend(depth int, collectAt int) byte {
	var frame [40]byte
	frame[depth%len(frame)] = byte(depth)
	sink.Store(make([]byte, 512))
	if depth == collectAt {
		runtime.GC()
	}
	if depth == 0 {
		return 0
	}
	return descend(depth-1, collectAt) + frame[(depth+1)%len(frame)]
}

func deep(goroutines int) {
	var group sync.WaitGroup
	for i := 0; i < goroutines; i++ {
		group.Add(1)
		go func(i int) {
			defer group.Done()
			descend(5000, 5000-i)
		}(i)
		if i%4 == 3 {
			group.Wait()
		}
	}
	group.Wait()
}

// Without asynchronous preemption, a stop of the world waits for the end of a round.
func spin(millions int) {
	for {
		for i := 0; i < millions*1000000; i++ {
		}
		runtime.Gosched()
	}
}

// Returns once a goroutine is in a loop that only asynchronous preemption could interrupt.
func stick() {
	var looping int32
	go func() {
		atomic.StoreInt32(&looping, 1)
		for {
		}
	}()
	for atomic.LoadInt32(&looping) == 0 {
		runtime.Gosched()
	}
}

// 0 takes the limit away.
func limit(megabytes int) {
	if megabytes == 0 {
		debug.SetMemoryLimit(math.MaxInt64)
	} else {
		debug.SetMemoryLimit(int64(megabytes) << 20)
	}
}

// The bytes that the latest cycle marked. It needs Go 1.21.
func live() uint64 {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

func report() {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	fmt.Printf(`{"count": %d, "version": "%s", `, stats.NumGC, runtime.Version()[2:])
	fmt.Printf(`"result": %d, "pause_ns": [0`, result)
	for back := uint32(len(stats.PauseNs)); back > 0; back-- {
		fmt.Printf(", %d", stats.PauseNs[(stats.NumGC-back)%uint32(len(stats.PauseNs))])
	}
	fmt.Println("]}")
}

func main() {
	var command string
	var count int
	for report(); ; report() {
		if _, err := fmt.Scanln(&command, &count); err != nil || command == "exit" {
			return
		}
		switch command {
		case "churn":
			churn(count)
		case "deep":
			deep(count)
		case "keep":
			for i := 0; i < count; i++ {
				kept = &node{next: kept}
			}
		case "collect":
			for i := 0; i < count; i++ {
				runtime.GC()
			}
		case "dump":
			runtime.Stack(make([]byte, 1<<16), true)
		case "limit":
			limit(count)
		case "live":
			result = live()
		case "spin":
			go spin(count)
		case "stick":
			stick()
		}
	}
}
