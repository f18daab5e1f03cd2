# Takes "COMMAND COUNT" lines, and answers each with the runtime's own account as JSON.
require "json"

$stdout.sync = true
KEPT = []

def churn(thousands)
  (thousands * 1000).times { Object.new }
end

def keep(count)
  count.times { KEPT << Object.new }
end

# Gives each one's length.
def collect(count)
  Array.new(count) do
    start_ns = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond)
    GC.start
    Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond) - start_ns
  end
end

def measure_one(full_mark)
  keep(1000)
  final = GC.stat(:heap_final_slots)
  live = GC.stat(:heap_live_slots)
  GC.start(full_mark: full_mark)
  { id: GC.count, live: live, final: final, marked: GC.stat(:heap_marked_slots) }
end

# Gives GC.stat's slots for each of that many collections, minor and major in turn. They are made
# from a finalizer, so that the objects which wait for theirs are neither live nor free.
def measure(count)
  seen = nil
  finalizer = proc { seen ||= Array.new(count) { |index| measure_one(index.odd?) } }
  100.times { ObjectSpace.define_finalizer(Object.new, finalizer) }
  GC.start
  seen
end

# The same for collections that allocation sets off, which sweep lazily. The marked slots are
# those that GC.stat had until the next began. The first began earlier, and has no live slots.
def watch(count)
  seen = [{ id: GC.count }]
  while seen.size <= count
    live = GC.stat(:heap_live_slots)
    marked = GC.stat(:heap_marked_slots)
    object = Object.new
    if GC.count != seen.last[:id]
      seen.last[:marked] = marked
      seen << { id: GC.count, live: live }
    end
    KEPT << object if live % 8 == 0
  end
  seen
end

# Disabling ends any lazy sweep, and nothing is collected until the next command.
def report(result)
  GC.disable
  puts JSON.generate(count: GC.count, version: RUBY_VERSION, result: result,
                     slot_bytes: GC::INTERNAL_CONSTANTS[:RVALUE_SIZE],
                     minor: GC.stat(:minor_gc_count), major: GC.stat(:major_gc_count))
end

report(nil)
$stdin.each_line do |line|
  command, argument = line.split
  exit! 0 if command == "exit"
  GC.enable
  report(send(command, Integer(argument)))
end
