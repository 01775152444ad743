int main() {} ; error: expected a function, a global

@s = constant [1 x i8] c"x ; error: no closing quote

@g = global void* null ; error: nothing can point to void

@g = global i8 addrspace(1) null ; error: expected '*'

@g = global i32 0
@g = global i32 1 ; error: @g is defined twice

@g = global ptr @missing ; error: @missing is not defined

@g = global %missing zeroinitializer ; error: type %missing is not defined

@g = global ptr %local ; error: expected a constant

@g = global i0 0 ; error: an integer type has from 1

@g = global i32 1.5 ; error: expected a value of type i32

@g = global i32 null ; error: expected a value of type i32

@g = global float 0x3FB999999999999A ; error: expected a value of type float

@g = global [2 x i32] [i32 1] ; error: has 2 elements, not 1

@g = global { i32 } { i8 1 } ; error: has type i8, not i32

@g = global [2 x i8] c"abc" ; error: has type [3 x i8], not [2 x i8]

@g = global <2 x {}> undef ; error: a vector holds

@g = global i32 0, align 3 ; error: power of two

@g = addrspace(1) global i32 0
@h = global ptr @g ; error: has type ptr addrspace(1) elsewhere

@g = global i64 ptrtoint (i32 1 to i64) ; error: ptrtoint cannot turn i32 into i64

@g = global ptr getelementptr ({ i8 }, ptr @g, i32 0, i32 1) ; error: selects no member

%a = type { [2 x %b] } ; error: contains itself
%b = type { %a }

target datalayout = "p:x" ; error: data layout

declare void @f(ptr) #7 ; error: attribute group #7 is not defined

declare internal void @f() ; error: must be external

!0 = !{!1} ; error: !1 is not defined

!0 = !{}
!0 = !{} ; error: !0 is defined twice

!0 = !DIExpression(!0) ; error: expected a number or a keyword

define void @f() {
  %x = add i32 1, 2
} ; error: does not end in a terminator

define i32 @f() {
  ret i32 %x ; error: %x is not defined
}

define void @f() {
  br label %nowhere ; error: block %nowhere is not defined
}

define void @f(i32 %x) {
  %x = add i32 1, 2 ; error: %x is defined twice
  ret void
}

define void @f() {
a:
  br label %a
a: ; error: %a is defined twice
  ret void
}

define i64 @f(i32 %x) {
  ret i64 %x ; error: %x has type i32, not i64
}

define void @f() {
  %a = add i64 %b, 1 ; error: %b has type i32, not i64
  %b = add i32 1, 1
  ret void
}

define void @f(ptr %p) {
  %x = store i32 0, ptr %p ; error: has no result
  ret void
}

define void @f() {
  jump label %a ; error: "jump" is not a terminator
a:
  ret void
}

define void @f() {
  %x = extractvalue [2 x i8] undef, 2 ; error: select no member
  ret void
}

define void @f() {
  %x = add i32 1, ; error: the file ends here

@g = global i64 mul (i64 ptrtoint (i64* @g to i64), i64 3) ; error: LLVM no longer has mul as a constant expression

!0 = !{i32 zext (i8 1 to i32)} ; error: LLVM no longer has zext

declare void @f(ptr byval) ; error: byval needs a type

%endless = type [2 x %endless] ; error: deeper than

define void @f(ptr %p) {
  call void @llvm.reducer.unregister(ptr %p) ; error: does not take OpenCilk's reducers
  ret void
}
declare void @llvm.reducer.unregister(ptr)

define v(@hidden) define i32 @f() { ; error: @hidden cannot be defined here
  ret i32 0
}
