// Package bench measures weft: how fast its programs run beside those of clang, Polly and gcc, and how
// fast it compiles them. make bench writes the tables and charts of docs/performance.md, and make
// benchmarks prints every measurement in the format that benchstat reads:
//
//	go test ./bench -run '^$' -bench . -count 6 -timeout 2h > new.txt
//	benchstat new.txt
//
// make experiments measures the same programs with each pass left out in turn.
//
// The programs in kernels time their own kernel; those in everyday, unseen and untuned are timed as whole
// processes. With -short they run at their small sizes, which checks the suites and measures nothing
// of use.
package bench
