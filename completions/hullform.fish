# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_hullform_global_optspecs
    string join \n chdir= kubeconfig= context= stack= stack-namespace= workspace= input= no-color v/verbose h/help V/version
end

function __fish_hullform_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_hullform_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_hullform_using_subcommand
    set -l cmd (__fish_hullform_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c hullform -n "__fish_hullform_needs_command" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_needs_command" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_needs_command" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_needs_command" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_needs_command" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_needs_command" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_needs_command" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_needs_command" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_needs_command" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c hullform -n "__fish_hullform_needs_command" -s V -l version -d 'Print version'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "plan" -d 'Show what an apply would change, and write nothing to the cluster'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "apply" -d 'Make the cluster match the configuration, and wait until it is ready'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "destroy" -d 'Delete all of the stack\'s objects, and its record'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "history" -d 'List the stack\'s revisions, or show one'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "rollback" -d 'Return the stack to an earlier revision, and wait until it is ready'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "show" -d 'Print a saved plan, with no cluster'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "output" -d 'Print the outputs that the last apply stored in the cluster'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "status" -d 'Print each member\'s health from the cluster alone; exit with 1 if any is not ready'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "state" -d 'Read the stack from the cluster, export it, or forget its members'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "stacks" -d 'List the stacks in the cluster'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "validate" -d 'Find the errors in a configuration or a module, with no cluster and no variables\' values'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "render" -d 'Print the objects as YAML for `kubectl apply`, with no cluster'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "fmt" -d 'Lay files out as `terraform fmt` does'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "convert" -d 'Turn YAML manifests into resource blocks'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "console" -d 'Evaluate expressions, typed or piped in, with no cluster'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "graph" -d 'Print which resource waits for which, with no cluster'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "init" -d 'Install the provider plugins, and fetch the modules'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "completions" -d 'Print a shell\'s completion script'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "man" -d 'Print the manual page, for `man -l -`'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "version" -d 'Print the version in Terraform\'s form, for the tools that ask'
complete -c hullform -n "__fish_hullform_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l out -d 'Save the plan, for `show` and `apply`; it holds variables and files unmasked' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l var -d 'Give a variable a value' -r
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l var-file -d 'Read variables\' values from a .tfvars file' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l target -d 'Work only on this resource or module, and on what it needs' -r
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l exclude -d 'Leave out this resource or module, and what needs it' -r
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l replace -d 'Delete this resource\'s object and create it anew' -r
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l adopt-from -d 'Move the objects and values that have a block here out of another stack' -r
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l from-state -d 'Take passwords, keys and other generated values from this Terraform state [default: terraform.tfstate, if it is there]' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l parallelism -d 'How many requests may be in flight at once' -r
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l timeout -d 'How long to wait for an object whose block has no `timeouts` [default: 10m]' -r
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l lock-timeout -d 'How long to wait for another run of the same stack' -r
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l state -d 'Terraform\'s choice of a state. It selects nothing here, so it is a reason to be careful' -r
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l detailed-exitcode -d 'Exit with 0 for no changes, 2 for changes and 1 for an error'
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l destroy -d 'Show what a destroy would change'
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l json -d 'Print one line of JSON for each event'
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l markdown -d 'Print a pull-request comment'
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l summary -d 'Print a line for each resource, and no diffs'
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l unfold -d 'Also print the schemas of new CRDs, and long unchanged lines in full'
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l confirm-backend -d 'Confirm that the stack has moved to the present backend settings'
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l verify -d 'Have the server check even the objects that are unchanged'
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l revert-edits -d 'Also remove the fields that people have added with kubectl'
complete -c hullform -n "__fish_hullform_using_subcommand plan" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand plan" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand plan" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l settle -d 'Keep watching for this long after the last rollout, and fail if a container exits' -r
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l var -d 'Give a variable a value' -r
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l var-file -d 'Read variables\' values from a .tfvars file' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l target -d 'Work only on this resource or module, and on what it needs' -r
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l exclude -d 'Leave out this resource or module, and what needs it' -r
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l replace -d 'Delete this resource\'s object and create it anew' -r
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l adopt-from -d 'Move the objects and values that have a block here out of another stack' -r
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l from-state -d 'Take passwords, keys and other generated values from this Terraform state [default: terraform.tfstate, if it is there]' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l parallelism -d 'How many requests may be in flight at once' -r
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l timeout -d 'How long to wait for an object whose block has no `timeouts` [default: 10m]' -r
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l lock-timeout -d 'How long to wait for another run of the same stack' -r
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l state -d 'Terraform\'s choice of a state. It selects nothing here, so it is a reason to be careful' -r
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l watch -d 'Apply again whenever a file changes; it asks before any delete or replacement'
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l destroy -d 'Terraform\'s other spelling of `destroy`'
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l auto-approve -d 'Do not ask for approval'
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l adopt -d 'With --auto-approve, take over objects that exist outside any stack'
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l rollback-on-failure -d 'After a failure, put back the objects that this run updated in place'
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l json -d 'Print one line of JSON for each event'
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l summary -d 'Print a line for each resource, and no diffs'
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l unfold -d 'Also print the schemas of new CRDs, and long unchanged lines in full'
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l confirm-backend -d 'Confirm that the stack has moved to the present backend settings'
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l verify -d 'Have the server check even the objects that are unchanged'
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l revert-edits -d 'Also remove the fields that people have added with kubectl'
complete -c hullform -n "__fish_hullform_using_subcommand apply" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand apply" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand apply" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l settle -d 'Keep watching for this long after the last rollout, and fail if a container exits' -r
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l var -d 'Give a variable a value' -r
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l var-file -d 'Read variables\' values from a .tfvars file' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l target -d 'Work only on this resource or module, and on what it needs' -r
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l exclude -d 'Leave out this resource or module, and what needs it' -r
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l replace -d 'Delete this resource\'s object and create it anew' -r
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l adopt-from -d 'Move the objects and values that have a block here out of another stack' -r
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l from-state -d 'Take passwords, keys and other generated values from this Terraform state [default: terraform.tfstate, if it is there]' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l parallelism -d 'How many requests may be in flight at once' -r
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l timeout -d 'How long to wait for an object whose block has no `timeouts` [default: 10m]' -r
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l lock-timeout -d 'How long to wait for another run of the same stack' -r
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l state -d 'Terraform\'s choice of a state. It selects nothing here, so it is a reason to be careful' -r
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l auto-approve -d 'Do not ask for approval'
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l adopt -d 'With --auto-approve, take over objects that exist outside any stack'
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l rollback-on-failure -d 'After a failure, put back the objects that this run updated in place'
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l json -d 'Print one line of JSON for each event'
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l summary -d 'Print a line for each resource, and no diffs'
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l unfold -d 'Also print the schemas of new CRDs, and long unchanged lines in full'
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l confirm-backend -d 'Confirm that the stack has moved to the present backend settings'
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l verify -d 'Have the server check even the objects that are unchanged'
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l revert-edits -d 'Also remove the fields that people have added with kubectl'
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand destroy" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand history" -l var -d 'Give a variable a value' -r
complete -c hullform -n "__fish_hullform_using_subcommand history" -l var-file -d 'Read variables\' values from a .tfvars file' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand history" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand history" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand history" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand history" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand history" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand history" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand history" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand history" -l json -d 'Print a JSON array, or the one revision as an object'
complete -c hullform -n "__fish_hullform_using_subcommand history" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand history" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand history" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l settle -d 'Keep watching for this long after the last rollout, and fail if a container exits' -r
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l var -d 'Give a variable a value' -r
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l var-file -d 'Read variables\' values from a .tfvars file' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l target -d 'Work only on this resource or module, and on what it needs' -r
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l exclude -d 'Leave out this resource or module, and what needs it' -r
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l replace -d 'Delete this resource\'s object and create it anew' -r
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l adopt-from -d 'Move the objects and values that have a block here out of another stack' -r
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l from-state -d 'Take passwords, keys and other generated values from this Terraform state [default: terraform.tfstate, if it is there]' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l parallelism -d 'How many requests may be in flight at once' -r
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l timeout -d 'How long to wait for an object whose block has no `timeouts` [default: 10m]' -r
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l lock-timeout -d 'How long to wait for another run of the same stack' -r
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l state -d 'Terraform\'s choice of a state. It selects nothing here, so it is a reason to be careful' -r
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l rerun-jobs -d 'Also put back the revision\'s Jobs and Helm hooks, which runs them again'
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l dry-run -d 'Only show the plan'
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l auto-approve -d 'Do not ask for approval'
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l adopt -d 'With --auto-approve, take over objects that exist outside any stack'
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l rollback-on-failure -d 'After a failure, put back the objects that this run updated in place'
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l json -d 'Print one line of JSON for each event'
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l summary -d 'Print a line for each resource, and no diffs'
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l unfold -d 'Also print the schemas of new CRDs, and long unchanged lines in full'
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l confirm-backend -d 'Confirm that the stack has moved to the present backend settings'
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l verify -d 'Have the server check even the objects that are unchanged'
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l revert-edits -d 'Also remove the fields that people have added with kubectl'
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand rollback" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand show" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand show" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand show" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand show" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand show" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand show" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand show" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand show" -l json -d 'Print it in Terraform\'s JSON plan format'
complete -c hullform -n "__fish_hullform_using_subcommand show" -l markdown -d 'Print a pull-request comment'
complete -c hullform -n "__fish_hullform_using_subcommand show" -l include-no-ops -d 'In `resource_changes`, list the unchanged resources too'
complete -c hullform -n "__fish_hullform_using_subcommand show" -l summary -d 'Print a line for each resource, and no diffs'
complete -c hullform -n "__fish_hullform_using_subcommand show" -l unfold -d 'Also print the schemas of new CRDs, and long unchanged lines in full'
complete -c hullform -n "__fish_hullform_using_subcommand show" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand show" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand show" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand output" -l var -d 'Give a variable a value' -r
complete -c hullform -n "__fish_hullform_using_subcommand output" -l var-file -d 'Read variables\' values from a .tfvars file' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand output" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand output" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand output" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand output" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand output" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand output" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand output" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand output" -l json -d 'Print JSON, with sensitive values too'
complete -c hullform -n "__fish_hullform_using_subcommand output" -l raw -d 'Print a string, number or bool with no quotes and no line break'
complete -c hullform -n "__fish_hullform_using_subcommand output" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand output" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand output" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand status" -l timeout -d 'How long to watch' -r
complete -c hullform -n "__fish_hullform_using_subcommand status" -l var -d 'Give a variable a value' -r
complete -c hullform -n "__fish_hullform_using_subcommand status" -l var-file -d 'Read variables\' values from a .tfvars file' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand status" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand status" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand status" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand status" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand status" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand status" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand status" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand status" -l watch -d 'Go on printing what changes, until all is ready'
complete -c hullform -n "__fish_hullform_using_subcommand status" -l json -d 'Print JSON; with --watch, only at the end'
complete -c hullform -n "__fish_hullform_using_subcommand status" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand status" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand status" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand state; and not __fish_seen_subcommand_from list show pull rm help" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand state; and not __fish_seen_subcommand_from list show pull rm help" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand state; and not __fish_seen_subcommand_from list show pull rm help" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and not __fish_seen_subcommand_from list show pull rm help" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and not __fish_seen_subcommand_from list show pull rm help" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and not __fish_seen_subcommand_from list show pull rm help" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and not __fish_seen_subcommand_from list show pull rm help" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand state; and not __fish_seen_subcommand_from list show pull rm help" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand state; and not __fish_seen_subcommand_from list show pull rm help" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand state; and not __fish_seen_subcommand_from list show pull rm help" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand state; and not __fish_seen_subcommand_from list show pull rm help" -f -a "list" -d 'Print the address of each member'
complete -c hullform -n "__fish_hullform_using_subcommand state; and not __fish_seen_subcommand_from list show pull rm help" -f -a "show" -d 'Print a member\'s live object, with its secrets masked'
complete -c hullform -n "__fish_hullform_using_subcommand state; and not __fish_seen_subcommand_from list show pull rm help" -f -a "pull" -d 'Print the stack as a Terraform state, with all its secrets'
complete -c hullform -n "__fish_hullform_using_subcommand state; and not __fish_seen_subcommand_from list show pull rm help" -f -a "rm" -d 'Take members out of the stack, and leave them in the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand state; and not __fish_seen_subcommand_from list show pull rm help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from list" -l var -d 'Give a variable a value' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from list" -l var-file -d 'Read variables\' values from a .tfvars file' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from list" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from list" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from list" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from list" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from list" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from list" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from list" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from list" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from list" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from show" -l var -d 'Give a variable a value' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from show" -l var-file -d 'Read variables\' values from a .tfvars file' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from show" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from show" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from show" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from show" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from show" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from show" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from show" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from show" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from show" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from pull" -l var -d 'Give a variable a value' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from pull" -l var-file -d 'Read variables\' values from a .tfvars file' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from pull" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from pull" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from pull" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from pull" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from pull" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from pull" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from pull" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from pull" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from pull" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from pull" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from rm" -l field-manager -d 'Give their fields to this field manager [default: that of the block\'s own provider, or kubectl]' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from rm" -l lock-timeout -d 'How long to wait for another run of the same stack' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from rm" -l var -d 'Give a variable a value' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from rm" -l var-file -d 'Read variables\' values from a .tfvars file' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from rm" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from rm" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from rm" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from rm" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from rm" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from rm" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from rm" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from rm" -l all -d 'Forget every member'
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from rm" -l dry-run -d 'Only show what would be forgotten'
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from rm" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from rm" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from rm" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from help" -f -a "list" -d 'Print the address of each member'
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from help" -f -a "show" -d 'Print a member\'s live object, with its secrets masked'
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from help" -f -a "pull" -d 'Print the stack as a Terraform state, with all its secrets'
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from help" -f -a "rm" -d 'Take members out of the stack, and leave them in the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand state; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c hullform -n "__fish_hullform_using_subcommand stacks" -l var -d 'Give a variable a value' -r
complete -c hullform -n "__fish_hullform_using_subcommand stacks" -l var-file -d 'Read variables\' values from a .tfvars file' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand stacks" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand stacks" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand stacks" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand stacks" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand stacks" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand stacks" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand stacks" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand stacks" -l json -d 'Print JSON'
complete -c hullform -n "__fish_hullform_using_subcommand stacks" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand stacks" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand stacks" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand validate" -l var -d 'Give a variable a value' -r
complete -c hullform -n "__fish_hullform_using_subcommand validate" -l var-file -d 'Read variables\' values from a .tfvars file' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand validate" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand validate" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand validate" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand validate" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand validate" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand validate" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand validate" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand validate" -l json -d 'Print the findings as JSON'
complete -c hullform -n "__fish_hullform_using_subcommand validate" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand validate" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand validate" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand render" -l var -d 'Give a variable a value' -r
complete -c hullform -n "__fish_hullform_using_subcommand render" -l var-file -d 'Read variables\' values from a .tfvars file' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand render" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand render" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand render" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand render" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand render" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand render" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand render" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand render" -l json -d 'Print one JSON list'
complete -c hullform -n "__fish_hullform_using_subcommand render" -l show-sensitive -d 'Print Secrets and sensitive values as they are'
complete -c hullform -n "__fish_hullform_using_subcommand render" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand render" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand render" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand fmt" -l write -d 'With false, leave the files as they are' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand fmt" -l list -d 'With false, do not name the files that change' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand fmt" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand fmt" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand fmt" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand fmt" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand fmt" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand fmt" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand fmt" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand fmt" -l check -d 'Change nothing, and exit with 3 if a file would change'
complete -c hullform -n "__fish_hullform_using_subcommand fmt" -l diff -d 'Show what changes'
complete -c hullform -n "__fish_hullform_using_subcommand fmt" -l recursive -d 'Go into subdirectories too'
complete -c hullform -n "__fish_hullform_using_subcommand fmt" -l upgrade -d 'Also rewrite the forms of Terraform 0.11 and of old providers'
complete -c hullform -n "__fish_hullform_using_subcommand fmt" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand fmt" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand fmt" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand convert" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand convert" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand convert" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand convert" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand convert" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand convert" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand convert" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand convert" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand convert" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand convert" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand console" -l var -d 'Give a variable a value' -r
complete -c hullform -n "__fish_hullform_using_subcommand console" -l var-file -d 'Read variables\' values from a .tfvars file' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand console" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand console" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand console" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand console" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand console" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand console" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand console" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand console" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand console" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand console" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand graph" -l format -d 'The language to print it in' -r -f -a "dot\t''
mermaid\t''"
complete -c hullform -n "__fish_hullform_using_subcommand graph" -l var -d 'Give a variable a value' -r
complete -c hullform -n "__fish_hullform_using_subcommand graph" -l var-file -d 'Read variables\' values from a .tfvars file' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand graph" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand graph" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand graph" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand graph" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand graph" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand graph" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand graph" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand graph" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand graph" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand graph" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand init" -l plugin-dir -d 'Take plugins only from this folder, now and in later runs' -r
complete -c hullform -n "__fish_hullform_using_subcommand init" -l lockfile -d 'Install only what .terraform.lock.hcl has, and never change it' -r -f -a "readonly\t''"
complete -c hullform -n "__fish_hullform_using_subcommand init" -l var -d 'Give a variable a value' -r
complete -c hullform -n "__fish_hullform_using_subcommand init" -l var-file -d 'Read variables\' values from a .tfvars file' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand init" -l backend-config -d 'Terraform\'s choice of a state. It selects nothing here, so it is a reason to be careful' -r
complete -c hullform -n "__fish_hullform_using_subcommand init" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand init" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand init" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand init" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand init" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand init" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand init" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand init" -l upgrade -d 'Look for newer versions of the plugins, and newer commits and versions of the modules'
complete -c hullform -n "__fish_hullform_using_subcommand init" -l reconfigure -d 'Forget the `-backend-config` of an earlier `init`'
complete -c hullform -n "__fish_hullform_using_subcommand init" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand init" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand init" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand completions" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand completions" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand completions" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand completions" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand completions" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand completions" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand completions" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand completions" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand completions" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand completions" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand man" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand man" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand man" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand man" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand man" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand man" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand man" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand man" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand man" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand man" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand version" -l chdir -d 'Work in this directory' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand version" -l kubeconfig -d 'Use this kubeconfig, whatever the provider block says' -r -F
complete -c hullform -n "__fish_hullform_using_subcommand version" -l context -d 'Use this kubeconfig context, whatever the provider block says' -r
complete -c hullform -n "__fish_hullform_using_subcommand version" -l stack -d 'The stack\'s name [default: the directory\'s name]' -r
complete -c hullform -n "__fish_hullform_using_subcommand version" -l stack-namespace -d 'The namespace that holds the stack\'s record [default: default]' -r
complete -c hullform -n "__fish_hullform_using_subcommand version" -l workspace -d 'The workspace; each has a stack of its own' -r
complete -c hullform -n "__fish_hullform_using_subcommand version" -l input -d 'With false, never ask a question' -r -f -a "true\t''
false\t''"
complete -c hullform -n "__fish_hullform_using_subcommand version" -l json -d 'Print JSON'
complete -c hullform -n "__fish_hullform_using_subcommand version" -l no-color -d 'Print no colours'
complete -c hullform -n "__fish_hullform_using_subcommand version" -s v -l verbose -d 'Log each request to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand version" -s h -l help -d 'Print help'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "plan" -d 'Show what an apply would change, and write nothing to the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "apply" -d 'Make the cluster match the configuration, and wait until it is ready'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "destroy" -d 'Delete all of the stack\'s objects, and its record'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "history" -d 'List the stack\'s revisions, or show one'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "rollback" -d 'Return the stack to an earlier revision, and wait until it is ready'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "show" -d 'Print a saved plan, with no cluster'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "output" -d 'Print the outputs that the last apply stored in the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "status" -d 'Print each member\'s health from the cluster alone; exit with 1 if any is not ready'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "state" -d 'Read the stack from the cluster, export it, or forget its members'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "stacks" -d 'List the stacks in the cluster'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "validate" -d 'Find the errors in a configuration or a module, with no cluster and no variables\' values'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "render" -d 'Print the objects as YAML for `kubectl apply`, with no cluster'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "fmt" -d 'Lay files out as `terraform fmt` does'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "convert" -d 'Turn YAML manifests into resource blocks'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "console" -d 'Evaluate expressions, typed or piped in, with no cluster'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "graph" -d 'Print which resource waits for which, with no cluster'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "init" -d 'Install the provider plugins, and fetch the modules'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "completions" -d 'Print a shell\'s completion script'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "man" -d 'Print the manual page, for `man -l -`'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "version" -d 'Print the version in Terraform\'s form, for the tools that ask'
complete -c hullform -n "__fish_hullform_using_subcommand help; and not __fish_seen_subcommand_from plan apply destroy history rollback show output status state stacks validate render fmt convert console graph init completions man version help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c hullform -n "__fish_hullform_using_subcommand help; and __fish_seen_subcommand_from state" -f -a "list" -d 'Print the address of each member'
complete -c hullform -n "__fish_hullform_using_subcommand help; and __fish_seen_subcommand_from state" -f -a "show" -d 'Print a member\'s live object, with its secrets masked'
complete -c hullform -n "__fish_hullform_using_subcommand help; and __fish_seen_subcommand_from state" -f -a "pull" -d 'Print the stack as a Terraform state, with all its secrets'
complete -c hullform -n "__fish_hullform_using_subcommand help; and __fish_seen_subcommand_from state" -f -a "rm" -d 'Take members out of the stack, and leave them in the cluster'
