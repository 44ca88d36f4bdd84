;; A library that is linked into the guest, and runs before Python starts. It makes the guest more like a native child
;; in these ways that Python code can't:
;;
;; - The seed of hashes is 0. Otherwise each build would draw its own, and order sets in its own way.
;; - Strings are hashed by SipHash-1-3, where this CPython has FNV. A set of strings then has its native order, unless
;;   a search in it goes on past the 32 bits that a guest's hash has.
;; - Tuples are hashed in 64 bits. A set of tuples of small integers, such as points, then has its native order too.
;; - The stack is 8 MB, as on Linux, where the linker gives 1 MB.
;; - What lies at address 0 looks like an immortal object. When `text += more` runs out of memory, CPython 3.14.0 reads
;;   the null pointer, and only then does it raise MemoryError. Otherwise it goes on, with null as the text.
(module
  (@dylink.0 (mem-info (memory 8388640 4) (table 2 0)) (needed "libc.so" "libpython3.14.so"))
  (import "env" "memory" (memory 1))
  (import "env" "__indirect_function_table" (table 1 funcref))
  (import "env" "__memory_base" (global $memory i32))
  (import "env" "__table_base" (global $table i32))
  (import "env" "__stack_pointer" (global $stack (mut i32)))
  (import "env" "putenv" (func $putenv (param i32) (result i32)))
  (import "env" "PyHash_GetFuncDef" (func $hash_definition (result i32)))
  (import "env" "PyObject_Hash" (func $object_hash (param i32) (result i32)))
  (import "GOT.mem" "PyTuple_Type" (global $tuple_type (mut i32)))
  (data (global.get $memory) "PYTHONHASHSEED=0\00")
  (elem (global.get $table) $hash $tuple_hash)

  (func (export "_initialize")
    (drop (call $putenv (global.get $memory)))
    (i32.store (call $hash_definition) (global.get $table))
    (i32.store (i32.const 0) (i32.const 0x70000000))
    (i32.store offset=60 (global.get $tuple_type) (i32.add (global.get $table) (i32.const 1)))  ;; tp_hash
    (global.set $stack (i32.add (global.get $memory) (i32.const 8388640))))

  ;; xxHash over the items' hashes. A tuple has its length at 8, and its items from 16.
  (func $tuple_hash (param $tuple i32) (result i32)
    (local $sum i64) (local $at i32) (local $size i32) (local $item i32)
    (local.set $size (i32.load offset=8 (local.get $tuple)))
    (local.set $sum (i64.const 2870177450012600261))
    (loop $next
      (if (i32.lt_u (local.get $at) (local.get $size))
        (then
          (local.set $item (call $object_hash
            (i32.load offset=16 (i32.add (local.get $tuple) (i32.shl (local.get $at) (i32.const 2))))))
          (if (i32.eq (local.get $item) (i32.const -1)) (then (return (i32.const -1))))
          (local.set $sum (i64.add
            (local.get $sum) (i64.mul (i64.extend_i32_s (local.get $item)) (i64.const 14029467366897019727))))
          (local.set $sum (i64.mul (i64.rotl (local.get $sum) (i64.const 31)) (i64.const 11400714785074694791)))
          (local.set $at (i32.add (local.get $at) (i32.const 1)))
          (br $next))))
    (local.set $item (i32.wrap_i64 (i64.add (local.get $sum)
      (i64.xor (i64.extend_i32_u (local.get $size)) (i64.xor (i64.const 2870177450012600261) (i64.const 3527539))))))
    (select (i32.const -2) (local.get $item) (i32.eq (local.get $item) (i32.const -1))))

  ;; With a key of 0. Each turn is one round: first one for each word of the text, and then three with no word.
  (func $hash (param $at i32) (param $size i32) (result i32)
    (local $a i64) (local $b i64) (local $c i64) (local $d i64) (local $word i64) (local $words i32) (local $rest i32)
    (local.set $a (i64.const 0x736f6d6570736575))
    (local.set $b (i64.const 0x646f72616e646f6d))
    (local.set $c (i64.const 0x6c7967656e657261))
    (local.set $d (i64.const 0x7465646279746573))
    (local.set $words (i32.shr_u (local.get $size) (i32.const 3)))
    (local.set $rest (i32.and (local.get $size) (i32.const 7)))
    (loop $turn
      (local.set $word (i64.const 0))
      (if (i32.gt_s (local.get $words) (i32.const 0))
        (then
          (local.set $word (i64.load (local.get $at)))
          (local.set $at (i32.add (local.get $at) (i32.const 8)))))
      ;; The last word holds the bytes that are left, and the size in its top byte.
      (if (i32.eqz (local.get $words))
        (then
          (loop $byte
            (if (local.get $rest)
              (then
                (local.set $rest (i32.sub (local.get $rest) (i32.const 1)))
                (local.set $word (i64.or
                  (i64.shl (local.get $word) (i64.const 8))
                  (i64.load8_u (i32.add (local.get $at) (local.get $rest)))))
                (br $byte))))
          (local.set $word (i64.or (local.get $word) (i64.shl (i64.extend_i32_u (local.get $size)) (i64.const 56))))))
      (if (i32.eq (local.get $words) (i32.const -1))
        (then (local.set $c (i64.xor (local.get $c) (i64.const 0xff)))))

      (local.set $d (i64.xor (local.get $d) (local.get $word)))
      (local.set $a (i64.add (local.get $a) (local.get $b)))
      (local.set $c (i64.add (local.get $c) (local.get $d)))
      (local.set $b (i64.xor (i64.rotl (local.get $b) (i64.const 13)) (local.get $a)))
      (local.set $d (i64.xor (i64.rotl (local.get $d) (i64.const 16)) (local.get $c)))
      (local.set $c (i64.add (local.get $c) (local.get $b)))
      (local.set $a (i64.add (i64.rotl (local.get $a) (i64.const 32)) (local.get $d)))
      (local.set $b (i64.xor (i64.rotl (local.get $b) (i64.const 17)) (local.get $c)))
      (local.set $d (i64.xor (i64.rotl (local.get $d) (i64.const 21)) (local.get $a)))
      (local.set $c (i64.rotl (local.get $c) (i64.const 32)))
      (local.set $a (i64.xor (local.get $a) (local.get $word)))

      (local.set $words (i32.sub (local.get $words) (i32.const 1)))
      (br_if $turn (i32.gt_s (local.get $words) (i32.const -4))))
    (i32.wrap_i64 (i64.xor (i64.xor (local.get $a) (local.get $b)) (i64.xor (local.get $c) (local.get $d))))))
