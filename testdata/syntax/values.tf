output "heredoc" {
  value = <<EOT
  one
    two \n "three"
  EOT
}

output "heredoc_empty" {
  value = <<EOT
EOT
}

output "heredoc_after_empty" {
  value = <<EOT
second
EOT
}

output "heredoc_marker_as_prefix" {
  value = <<EOF
EOF.txt
EOF-x
EOF EOF
${""}EOF
EOF
}

output "heredoc_marker_with_spaces" {
  value = <<EOT
x
	 EOT  
}

output "heredoc_lone_interpolation" {
  value = <<EOT
${1}
EOT
}

output "heredoc_in_list" {
  value = [<<A
one
A
  , <<-B
    two
    B
  ]
}

output "heredoc_in_interpolation" {
  value = "<${<<-EOT
    inner
    EOT
  }>"
}

output "indented" {
  value = <<-EOT
    one
      two
    EOT
}

output "indented_tabs" {
  value = <<-EOT
		one
	  two
	EOT
}

output "indented_short_blank_line" {
  value = <<-EOT
    one
  

       
    two
  EOT
}

output "indented_if" {
  value = <<-EOT
    a
    %{ if true }
      b
    %{ else }
      c
    %{ endif }
  EOT
}

output "indented_for" {
  value = <<-EOT
    %{ for k, v in { a = 1, b = 2 } }
    ${k}: ${v}
    %{ endfor }
  EOT
}

output "indented_strip_after" {
  value = <<-EOT
    list:
    %{ for v in [1, 2] ~}
      - ${v}
    %{ endfor ~}
    end
  EOT
}

output "indented_strip_before" {
  value = <<-EOT
    list:
    %{~ for v in [1, 2] }
      - ${v}
    %{~ endfor }
  EOT
}

output "indented_strip_both" {
  value = <<-EOT
    list:
    %{~ for v in [1, 2] ~}
      - ${v}
    %{~ endfor ~}
  EOT
}

output "indented_interpolation_at_margin" {
  value = <<-EOT
    one
${2}
  EOT
}

output "indented_value_of_several_lines" {
  value = <<-EOT
    ${"a\n  b"}
    c
  EOT
}

output "strip_reaches_one_line" {
  value = <<EOT
a 
 
 ${~ 1 ~} 
 
 b
EOT
}

output "strip_escaped_breaks" {
  value = "a \n ${~ 1 ~} \n\t b"
}

output "strip_leaves_values" {
  value = "${" a "}${~ " b " ~}${" c "}"
}

output "strip_makes_a_string" {
  value = " ${~ 1}"
}

output "lone_interpolation" {
  value = "${[1, "${true}"]}"
}

output "lone_directive" {
  value = "%{ if true }${1}%{ endif }"
}

output "escapes" {
  value = "\n\r\t\"\\ \u00e9 \U0001F600 e\u0301"
}

output "escapes_in_directive" {
  value = "%{ if true }a\nb\\%{ endif }"
}

output "doubled_markers" {
  value = "$${a} %%{b} $$${c} $$ %% $ % $%{ if true }{%{ endif }"
}

output "doubled_markers_beside_escapes" {
  value = "\t$${a} \u0024$${b} \u0024\u0024{c} \\${1}"
}

output "comment_signs_in_string" {
  value = "# a // b /* c */"
}

output "nested_quotes" {
  value = "a${"b${"c"}"}${ { k = "}" }["k"] }"
}

output "break_in_interpolation" {
  value = "a${
    true ? # why
    1 :
    2
  }"
}

output "break_in_directive" {
  value = "%{ if true &&
    false }a%{ else }b%{
  endif
  }"
}

output "break_in_for_object" {
  value = { for k in
    true ?
    ["a", "b"] :
    ["c"] : k => k == "a" ?
    1 : 2
    if !
    false
  }
}

output "break_after_for" {
  value = [for
    v in [1, 2] : v]
}

output "comment_after_operator" {
  value = (1 + # one
    2 * /* two */ 3)
}

output "grouping" {
  value = { for v in [1, 2, 3] : (v > 1 ? "big" : "small") => v... }
}

output "keywords_as_names" {
  value = [for in in [{ if = 1, for = 2 }] : in.if + in.for if in.if == 1]
}

output "repeated_key" {
  value = { a = 1, "a" = 2, a = 3 }
}

output "keys" {
  value = [for k in ["x"] : { k = 1, (k) = 2, "${k}y" : 3, null = 4, true = 5, 6 = 7, true ? "p" : "q" : 8, a-b = 9 }]
}

output "precedence" {
  value = [1 + 2 * 3, 10 - 4 - 3, 12 / 2 / 3, 7 % 4 * 2, -2 - -3, - - 1, 1 < 2 == 2 >= 3, true || false && false, !true != true, 1 <= 1]
}

output "nested_conditionals" {
  value = [false ? 1 : false ? 2 : 3, true ? false ? 1 : 2 : 3]
}

output "numbers" {
  value = "${18446744073709551617} ${123456789012345678901234567890.5} ${0.1} ${1e3} ${1.5E-3} ${1.e2} ${0644} ${1e+40}"
}

output "legacy_index" {
  value = [{ a = [{ b = 1 }] }.a.0.b, [5, 6].1-1]
}

output "attribute_splat" {
  value = [[{ a = [1, 2] }, { a = [3, 4] }].*.a[0], [{ a = [1, 2] }, { a = [3, 4] }].*.a.0]
}

output "full_splat" {
  value = [[{ a = [1, 2] }, { a = [3, 4] }][*].a[0], ([{ a = [1, 2] }, { a = [3, 4] }][*].a)[0]]
}

output "nested_splats" {
  value = [{ a = [{ b = 1 }, { b = 2 }] }, { a = [{ b = 3 }] }][*].a[*].b
}
