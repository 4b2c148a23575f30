# Finds the shortest period at which the procedure `slack` is not negative.
set fails 0.0
set meets 1000.0
set spare [slack $meets]
if {$spare < 0 || $spare > $meets} { error "no period up to $meets ns is met, or no path is timed" }
# If every path has a whole cycle, these two guesses end the search.
set guesses [list [expr {$meets - $spare + 0.0002}] [expr {$meets - $spare - 0.0002}]]
while {$meets - $fails > 0.0005} {
    set guesses [lassign $guesses period]
    if {$period eq "" || $period <= $fails || $period >= $meets} {
        set period [expr {($fails + $meets) / 2}]
    }
    if {[slack $period] < 0} { set fails $period } else { set meets $period }
}
slack $fails
report_checks -path_delay max -sort_by_slack -digits 4
puts "Shortest period [expr {($fails + $meets) / 2}] ns"
