package device

import "testing"

func TestStoresGetRegistersOfTheirWidth(t *testing.T) {
	for store, want := range map[string]string{
		"st.global.b8 [%rd1+7], %rd2;":       "{ .reg .b16 %narrow0; cvt.u16.u64 %narrow0, %rd2; st.global.b8 [%rd1+7], %narrow0; }",
		"st.volatile.u32 [%rd1], %rd2;":      "{ .reg .b32 %narrow0; cvt.u32.u64 %narrow0, %rd2; st.volatile.u32 [%rd1], %narrow0; }",
		"st.local.v2.b16 [%rd1], {%r3, 0};":  "{ .reg .b16 %narrow0; cvt.u16.u32 %narrow0, %r3; st.local.v2.b16 [%rd1], {%narrow0, 0}; }",
		"st.global.b8 [%rd1], %rs2;":         "",
		"st.global.b32 [%rd1], %r2;":         "",
		"st.global.b64 [%rd1], %rd2;":        "",
		"st.shared.v2.b32 [%rd1], {%r1, 7};": "",
	} {
		if want == "" {
			want = store
		}
		if got := string(narrowBeforeStores([]byte("\t" + store + "\n"))); got != "\t"+want+"\n" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
