# Holds many objects, prints "ready", and from the first line of input on does what SCENARIO says.
#
#   ruby incident.rb SCENARIO THOUSANDS_KEPT
$stdout.sync = true
KEPT = Array.new(Integer(ARGV[1]) * 1000) { Object.new }
puts "ready"
$stdin.gets
loop do
  1000.times { Object.new }
  GC.start if ARGV[0] == "collect"
  sleep 0.01
end
