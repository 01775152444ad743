// Package bench measures weft: how fast its programs run beside clang's and Polly's, and how fast it
// compiles them. The output is in the format that benchstat reads:
//
//	go test ./bench -run '^$' -bench . -count 6 -timeout 2h > new.txt
//	benchstat new.txt
//
// The programs in kernels time their own kernel; those in everyday are timed as whole processes.
// With -short they run at their small sizes, which checks the suites and measures nothing of use.
package bench
