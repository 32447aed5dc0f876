
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'hullform' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'hullform'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'hullform' {
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('plan', 'plan', [CompletionResultType]::ParameterValue, 'Show what an apply would change, and write nothing to the cluster')
            [CompletionResult]::new('apply', 'apply', [CompletionResultType]::ParameterValue, 'Make the cluster match the configuration, and wait until it is ready')
            [CompletionResult]::new('destroy', 'destroy', [CompletionResultType]::ParameterValue, 'Delete all of the stack''s objects, and its record')
            [CompletionResult]::new('history', 'history', [CompletionResultType]::ParameterValue, 'List the stack''s revisions, or show one')
            [CompletionResult]::new('rollback', 'rollback', [CompletionResultType]::ParameterValue, 'Return the stack to an earlier revision, and wait until it is ready')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Print a saved plan, with no cluster')
            [CompletionResult]::new('output', 'output', [CompletionResultType]::ParameterValue, 'Print the outputs that the last apply stored in the cluster')
            [CompletionResult]::new('status', 'status', [CompletionResultType]::ParameterValue, 'Print each member''s health from the cluster alone; exit with 1 if any is not ready')
            [CompletionResult]::new('state', 'state', [CompletionResultType]::ParameterValue, 'Read the stack from the cluster, export it, or forget its members')
            [CompletionResult]::new('stacks', 'stacks', [CompletionResultType]::ParameterValue, 'List the stacks in the cluster')
            [CompletionResult]::new('validate', 'validate', [CompletionResultType]::ParameterValue, 'Find the errors in a configuration or a module, with no cluster and no variables'' values')
            [CompletionResult]::new('render', 'render', [CompletionResultType]::ParameterValue, 'Print the objects as YAML for `kubectl apply`, with no cluster')
            [CompletionResult]::new('fmt', 'fmt', [CompletionResultType]::ParameterValue, 'Lay files out as `terraform fmt` does')
            [CompletionResult]::new('convert', 'convert', [CompletionResultType]::ParameterValue, 'Turn YAML manifests into resource blocks')
            [CompletionResult]::new('console', 'console', [CompletionResultType]::ParameterValue, 'Evaluate expressions, typed or piped in, with no cluster')
            [CompletionResult]::new('graph', 'graph', [CompletionResultType]::ParameterValue, 'Print which resource waits for which, with no cluster')
            [CompletionResult]::new('init', 'init', [CompletionResultType]::ParameterValue, 'Install the provider plugins, and fetch the modules')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a shell''s completion script')
            [CompletionResult]::new('man', 'man', [CompletionResultType]::ParameterValue, 'Print the manual page, for `man -l -`')
            [CompletionResult]::new('version', 'version', [CompletionResultType]::ParameterValue, 'Print the version in Terraform''s form, for the tools that ask')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'hullform;plan' {
            [CompletionResult]::new('--out', '--out', [CompletionResultType]::ParameterName, 'Save the plan, for `show` and `apply`; it holds variables and files unmasked')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Give a variable a value')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables'' values from a .tfvars file')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on this resource or module, and on what it needs')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave out this resource or module, and what needs it')
            [CompletionResult]::new('--replace', '--replace', [CompletionResultType]::ParameterName, 'Delete this resource''s object and create it anew')
            [CompletionResult]::new('--adopt-from', '--adopt-from', [CompletionResultType]::ParameterName, 'Move the objects and values that have a block here out of another stack')
            [CompletionResult]::new('--from-state', '--from-state', [CompletionResultType]::ParameterName, 'Take passwords, keys and other generated values from this Terraform state [default: terraform.tfstate, if it is there]')
            [CompletionResult]::new('--parallelism', '--parallelism', [CompletionResultType]::ParameterName, 'How many requests may be in flight at once')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for an object whose block has no `timeouts` [default: 10m]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run of the same stack')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Terraform''s choice of a state. It selects nothing here, so it is a reason to be careful')
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--detailed-exitcode', '--detailed-exitcode', [CompletionResultType]::ParameterName, 'Exit with 0 for no changes, 2 for changes and 1 for an error')
            [CompletionResult]::new('--destroy', '--destroy', [CompletionResultType]::ParameterName, 'Show what a destroy would change')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one line of JSON for each event')
            [CompletionResult]::new('--markdown', '--markdown', [CompletionResultType]::ParameterName, 'Print a pull-request comment')
            [CompletionResult]::new('--summary', '--summary', [CompletionResultType]::ParameterName, 'Print a line for each resource, and no diffs')
            [CompletionResult]::new('--unfold', '--unfold', [CompletionResultType]::ParameterName, 'Also print the schemas of new CRDs, and long unchanged lines in full')
            [CompletionResult]::new('--confirm-backend', '--confirm-backend', [CompletionResultType]::ParameterName, 'Confirm that the stack has moved to the present backend settings')
            [CompletionResult]::new('--verify', '--verify', [CompletionResultType]::ParameterName, 'Have the server check even the objects that are unchanged')
            [CompletionResult]::new('--revert-edits', '--revert-edits', [CompletionResultType]::ParameterName, 'Also remove the fields that people have added with kubectl')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;apply' {
            [CompletionResult]::new('--settle', '--settle', [CompletionResultType]::ParameterName, 'Keep watching for this long after the last rollout, and fail if a container exits')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Give a variable a value')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables'' values from a .tfvars file')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on this resource or module, and on what it needs')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave out this resource or module, and what needs it')
            [CompletionResult]::new('--replace', '--replace', [CompletionResultType]::ParameterName, 'Delete this resource''s object and create it anew')
            [CompletionResult]::new('--adopt-from', '--adopt-from', [CompletionResultType]::ParameterName, 'Move the objects and values that have a block here out of another stack')
            [CompletionResult]::new('--from-state', '--from-state', [CompletionResultType]::ParameterName, 'Take passwords, keys and other generated values from this Terraform state [default: terraform.tfstate, if it is there]')
            [CompletionResult]::new('--parallelism', '--parallelism', [CompletionResultType]::ParameterName, 'How many requests may be in flight at once')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for an object whose block has no `timeouts` [default: 10m]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run of the same stack')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Terraform''s choice of a state. It selects nothing here, so it is a reason to be careful')
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--watch', '--watch', [CompletionResultType]::ParameterName, 'Apply again whenever a file changes; it asks before any delete or replacement')
            [CompletionResult]::new('--destroy', '--destroy', [CompletionResultType]::ParameterName, 'Terraform''s other spelling of `destroy`')
            [CompletionResult]::new('--auto-approve', '--auto-approve', [CompletionResultType]::ParameterName, 'Do not ask for approval')
            [CompletionResult]::new('--adopt', '--adopt', [CompletionResultType]::ParameterName, 'With --auto-approve, take over objects that exist outside any stack')
            [CompletionResult]::new('--rollback-on-failure', '--rollback-on-failure', [CompletionResultType]::ParameterName, 'After a failure, put back the objects that this run updated in place')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one line of JSON for each event')
            [CompletionResult]::new('--summary', '--summary', [CompletionResultType]::ParameterName, 'Print a line for each resource, and no diffs')
            [CompletionResult]::new('--unfold', '--unfold', [CompletionResultType]::ParameterName, 'Also print the schemas of new CRDs, and long unchanged lines in full')
            [CompletionResult]::new('--confirm-backend', '--confirm-backend', [CompletionResultType]::ParameterName, 'Confirm that the stack has moved to the present backend settings')
            [CompletionResult]::new('--verify', '--verify', [CompletionResultType]::ParameterName, 'Have the server check even the objects that are unchanged')
            [CompletionResult]::new('--revert-edits', '--revert-edits', [CompletionResultType]::ParameterName, 'Also remove the fields that people have added with kubectl')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;destroy' {
            [CompletionResult]::new('--settle', '--settle', [CompletionResultType]::ParameterName, 'Keep watching for this long after the last rollout, and fail if a container exits')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Give a variable a value')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables'' values from a .tfvars file')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on this resource or module, and on what it needs')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave out this resource or module, and what needs it')
            [CompletionResult]::new('--replace', '--replace', [CompletionResultType]::ParameterName, 'Delete this resource''s object and create it anew')
            [CompletionResult]::new('--adopt-from', '--adopt-from', [CompletionResultType]::ParameterName, 'Move the objects and values that have a block here out of another stack')
            [CompletionResult]::new('--from-state', '--from-state', [CompletionResultType]::ParameterName, 'Take passwords, keys and other generated values from this Terraform state [default: terraform.tfstate, if it is there]')
            [CompletionResult]::new('--parallelism', '--parallelism', [CompletionResultType]::ParameterName, 'How many requests may be in flight at once')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for an object whose block has no `timeouts` [default: 10m]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run of the same stack')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Terraform''s choice of a state. It selects nothing here, so it is a reason to be careful')
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--auto-approve', '--auto-approve', [CompletionResultType]::ParameterName, 'Do not ask for approval')
            [CompletionResult]::new('--adopt', '--adopt', [CompletionResultType]::ParameterName, 'With --auto-approve, take over objects that exist outside any stack')
            [CompletionResult]::new('--rollback-on-failure', '--rollback-on-failure', [CompletionResultType]::ParameterName, 'After a failure, put back the objects that this run updated in place')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one line of JSON for each event')
            [CompletionResult]::new('--summary', '--summary', [CompletionResultType]::ParameterName, 'Print a line for each resource, and no diffs')
            [CompletionResult]::new('--unfold', '--unfold', [CompletionResultType]::ParameterName, 'Also print the schemas of new CRDs, and long unchanged lines in full')
            [CompletionResult]::new('--confirm-backend', '--confirm-backend', [CompletionResultType]::ParameterName, 'Confirm that the stack has moved to the present backend settings')
            [CompletionResult]::new('--verify', '--verify', [CompletionResultType]::ParameterName, 'Have the server check even the objects that are unchanged')
            [CompletionResult]::new('--revert-edits', '--revert-edits', [CompletionResultType]::ParameterName, 'Also remove the fields that people have added with kubectl')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;history' {
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Give a variable a value')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables'' values from a .tfvars file')
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print a JSON array, or the one revision as an object')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;rollback' {
            [CompletionResult]::new('--settle', '--settle', [CompletionResultType]::ParameterName, 'Keep watching for this long after the last rollout, and fail if a container exits')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Give a variable a value')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables'' values from a .tfvars file')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on this resource or module, and on what it needs')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave out this resource or module, and what needs it')
            [CompletionResult]::new('--replace', '--replace', [CompletionResultType]::ParameterName, 'Delete this resource''s object and create it anew')
            [CompletionResult]::new('--adopt-from', '--adopt-from', [CompletionResultType]::ParameterName, 'Move the objects and values that have a block here out of another stack')
            [CompletionResult]::new('--from-state', '--from-state', [CompletionResultType]::ParameterName, 'Take passwords, keys and other generated values from this Terraform state [default: terraform.tfstate, if it is there]')
            [CompletionResult]::new('--parallelism', '--parallelism', [CompletionResultType]::ParameterName, 'How many requests may be in flight at once')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for an object whose block has no `timeouts` [default: 10m]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run of the same stack')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Terraform''s choice of a state. It selects nothing here, so it is a reason to be careful')
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--rerun-jobs', '--rerun-jobs', [CompletionResultType]::ParameterName, 'Also put back the revision''s Jobs and Helm hooks, which runs them again')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Only show the plan')
            [CompletionResult]::new('--auto-approve', '--auto-approve', [CompletionResultType]::ParameterName, 'Do not ask for approval')
            [CompletionResult]::new('--adopt', '--adopt', [CompletionResultType]::ParameterName, 'With --auto-approve, take over objects that exist outside any stack')
            [CompletionResult]::new('--rollback-on-failure', '--rollback-on-failure', [CompletionResultType]::ParameterName, 'After a failure, put back the objects that this run updated in place')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one line of JSON for each event')
            [CompletionResult]::new('--summary', '--summary', [CompletionResultType]::ParameterName, 'Print a line for each resource, and no diffs')
            [CompletionResult]::new('--unfold', '--unfold', [CompletionResultType]::ParameterName, 'Also print the schemas of new CRDs, and long unchanged lines in full')
            [CompletionResult]::new('--confirm-backend', '--confirm-backend', [CompletionResultType]::ParameterName, 'Confirm that the stack has moved to the present backend settings')
            [CompletionResult]::new('--verify', '--verify', [CompletionResultType]::ParameterName, 'Have the server check even the objects that are unchanged')
            [CompletionResult]::new('--revert-edits', '--revert-edits', [CompletionResultType]::ParameterName, 'Also remove the fields that people have added with kubectl')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;show' {
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print it in Terraform''s JSON plan format')
            [CompletionResult]::new('--markdown', '--markdown', [CompletionResultType]::ParameterName, 'Print a pull-request comment')
            [CompletionResult]::new('--include-no-ops', '--include-no-ops', [CompletionResultType]::ParameterName, 'In `resource_changes`, list the unchanged resources too')
            [CompletionResult]::new('--summary', '--summary', [CompletionResultType]::ParameterName, 'Print a line for each resource, and no diffs')
            [CompletionResult]::new('--unfold', '--unfold', [CompletionResultType]::ParameterName, 'Also print the schemas of new CRDs, and long unchanged lines in full')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;output' {
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Give a variable a value')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables'' values from a .tfvars file')
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON, with sensitive values too')
            [CompletionResult]::new('--raw', '--raw', [CompletionResultType]::ParameterName, 'Print a string, number or bool with no quotes and no line break')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;status' {
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to watch')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Give a variable a value')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables'' values from a .tfvars file')
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--watch', '--watch', [CompletionResultType]::ParameterName, 'Go on printing what changes, until all is ready')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON; with --watch, only at the end')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;state' {
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'Print the address of each member')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Print a member''s live object, with its secrets masked')
            [CompletionResult]::new('pull', 'pull', [CompletionResultType]::ParameterValue, 'Print the stack as a Terraform state, with all its secrets')
            [CompletionResult]::new('rm', 'rm', [CompletionResultType]::ParameterValue, 'Take members out of the stack, and leave them in the cluster')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'hullform;state;list' {
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Give a variable a value')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables'' values from a .tfvars file')
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;state;show' {
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Give a variable a value')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables'' values from a .tfvars file')
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;state;pull' {
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Give a variable a value')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables'' values from a .tfvars file')
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;state;rm' {
            [CompletionResult]::new('--field-manager', '--field-manager', [CompletionResultType]::ParameterName, 'Give their fields to this field manager [default: that of the block''s own provider, or kubectl]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run of the same stack')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Give a variable a value')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables'' values from a .tfvars file')
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--all', '--all', [CompletionResultType]::ParameterName, 'Forget every member')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Only show what would be forgotten')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;state;help' {
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'Print the address of each member')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Print a member''s live object, with its secrets masked')
            [CompletionResult]::new('pull', 'pull', [CompletionResultType]::ParameterValue, 'Print the stack as a Terraform state, with all its secrets')
            [CompletionResult]::new('rm', 'rm', [CompletionResultType]::ParameterValue, 'Take members out of the stack, and leave them in the cluster')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'hullform;state;help;list' {
            break
        }
        'hullform;state;help;show' {
            break
        }
        'hullform;state;help;pull' {
            break
        }
        'hullform;state;help;rm' {
            break
        }
        'hullform;state;help;help' {
            break
        }
        'hullform;stacks' {
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Give a variable a value')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables'' values from a .tfvars file')
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;validate' {
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Give a variable a value')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables'' values from a .tfvars file')
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print the findings as JSON')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;render' {
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Give a variable a value')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables'' values from a .tfvars file')
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON list')
            [CompletionResult]::new('--show-sensitive', '--show-sensitive', [CompletionResultType]::ParameterName, 'Print Secrets and sensitive values as they are')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;fmt' {
            [CompletionResult]::new('--write', '--write', [CompletionResultType]::ParameterName, 'With false, leave the files as they are')
            [CompletionResult]::new('--list', '--list', [CompletionResultType]::ParameterName, 'With false, do not name the files that change')
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--check', '--check', [CompletionResultType]::ParameterName, 'Change nothing, and exit with 3 if a file would change')
            [CompletionResult]::new('--diff', '--diff', [CompletionResultType]::ParameterName, 'Show what changes')
            [CompletionResult]::new('--recursive', '--recursive', [CompletionResultType]::ParameterName, 'Go into subdirectories too')
            [CompletionResult]::new('--upgrade', '--upgrade', [CompletionResultType]::ParameterName, 'Also rewrite the forms of Terraform 0.11 and of old providers')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;convert' {
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;console' {
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Give a variable a value')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables'' values from a .tfvars file')
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;graph' {
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'The language to print it in')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Give a variable a value')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables'' values from a .tfvars file')
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;init' {
            [CompletionResult]::new('--plugin-dir', '--plugin-dir', [CompletionResultType]::ParameterName, 'Take plugins only from this folder, now and in later runs')
            [CompletionResult]::new('--lockfile', '--lockfile', [CompletionResultType]::ParameterName, 'Install only what .terraform.lock.hcl has, and never change it')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Give a variable a value')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Read variables'' values from a .tfvars file')
            [CompletionResult]::new('--backend-config', '--backend-config', [CompletionResultType]::ParameterName, 'Terraform''s choice of a state. It selects nothing here, so it is a reason to be careful')
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--upgrade', '--upgrade', [CompletionResultType]::ParameterName, 'Look for newer versions of the plugins, and newer commits and versions of the modules')
            [CompletionResult]::new('--reconfigure', '--reconfigure', [CompletionResultType]::ParameterName, 'Forget the `-backend-config` of an earlier `init`')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;completions' {
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;man' {
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;version' {
            [CompletionResult]::new('--chdir', '--chdir', [CompletionResultType]::ParameterName, 'Work in this directory')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'Use this kubeconfig, whatever the provider block says')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Use this kubeconfig context, whatever the provider block says')
            [CompletionResult]::new('--stack', '--stack', [CompletionResultType]::ParameterName, 'The stack''s name [default: the directory''s name]')
            [CompletionResult]::new('--stack-namespace', '--stack-namespace', [CompletionResultType]::ParameterName, 'The namespace that holds the stack''s record [default: default]')
            [CompletionResult]::new('--workspace', '--workspace', [CompletionResultType]::ParameterName, 'The workspace; each has a stack of its own')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'With false, never ask a question')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON')
            [CompletionResult]::new('--no-color', '--no-color', [CompletionResultType]::ParameterName, 'Print no colours')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request to the cluster')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'hullform;help' {
            [CompletionResult]::new('plan', 'plan', [CompletionResultType]::ParameterValue, 'Show what an apply would change, and write nothing to the cluster')
            [CompletionResult]::new('apply', 'apply', [CompletionResultType]::ParameterValue, 'Make the cluster match the configuration, and wait until it is ready')
            [CompletionResult]::new('destroy', 'destroy', [CompletionResultType]::ParameterValue, 'Delete all of the stack''s objects, and its record')
            [CompletionResult]::new('history', 'history', [CompletionResultType]::ParameterValue, 'List the stack''s revisions, or show one')
            [CompletionResult]::new('rollback', 'rollback', [CompletionResultType]::ParameterValue, 'Return the stack to an earlier revision, and wait until it is ready')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Print a saved plan, with no cluster')
            [CompletionResult]::new('output', 'output', [CompletionResultType]::ParameterValue, 'Print the outputs that the last apply stored in the cluster')
            [CompletionResult]::new('status', 'status', [CompletionResultType]::ParameterValue, 'Print each member''s health from the cluster alone; exit with 1 if any is not ready')
            [CompletionResult]::new('state', 'state', [CompletionResultType]::ParameterValue, 'Read the stack from the cluster, export it, or forget its members')
            [CompletionResult]::new('stacks', 'stacks', [CompletionResultType]::ParameterValue, 'List the stacks in the cluster')
            [CompletionResult]::new('validate', 'validate', [CompletionResultType]::ParameterValue, 'Find the errors in a configuration or a module, with no cluster and no variables'' values')
            [CompletionResult]::new('render', 'render', [CompletionResultType]::ParameterValue, 'Print the objects as YAML for `kubectl apply`, with no cluster')
            [CompletionResult]::new('fmt', 'fmt', [CompletionResultType]::ParameterValue, 'Lay files out as `terraform fmt` does')
            [CompletionResult]::new('convert', 'convert', [CompletionResultType]::ParameterValue, 'Turn YAML manifests into resource blocks')
            [CompletionResult]::new('console', 'console', [CompletionResultType]::ParameterValue, 'Evaluate expressions, typed or piped in, with no cluster')
            [CompletionResult]::new('graph', 'graph', [CompletionResultType]::ParameterValue, 'Print which resource waits for which, with no cluster')
            [CompletionResult]::new('init', 'init', [CompletionResultType]::ParameterValue, 'Install the provider plugins, and fetch the modules')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a shell''s completion script')
            [CompletionResult]::new('man', 'man', [CompletionResultType]::ParameterValue, 'Print the manual page, for `man -l -`')
            [CompletionResult]::new('version', 'version', [CompletionResultType]::ParameterValue, 'Print the version in Terraform''s form, for the tools that ask')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'hullform;help;plan' {
            break
        }
        'hullform;help;apply' {
            break
        }
        'hullform;help;destroy' {
            break
        }
        'hullform;help;history' {
            break
        }
        'hullform;help;rollback' {
            break
        }
        'hullform;help;show' {
            break
        }
        'hullform;help;output' {
            break
        }
        'hullform;help;status' {
            break
        }
        'hullform;help;state' {
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'Print the address of each member')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Print a member''s live object, with its secrets masked')
            [CompletionResult]::new('pull', 'pull', [CompletionResultType]::ParameterValue, 'Print the stack as a Terraform state, with all its secrets')
            [CompletionResult]::new('rm', 'rm', [CompletionResultType]::ParameterValue, 'Take members out of the stack, and leave them in the cluster')
            break
        }
        'hullform;help;state;list' {
            break
        }
        'hullform;help;state;show' {
            break
        }
        'hullform;help;state;pull' {
            break
        }
        'hullform;help;state;rm' {
            break
        }
        'hullform;help;stacks' {
            break
        }
        'hullform;help;validate' {
            break
        }
        'hullform;help;render' {
            break
        }
        'hullform;help;fmt' {
            break
        }
        'hullform;help;convert' {
            break
        }
        'hullform;help;console' {
            break
        }
        'hullform;help;graph' {
            break
        }
        'hullform;help;init' {
            break
        }
        'hullform;help;completions' {
            break
        }
        'hullform;help;man' {
            break
        }
        'hullform;help;version' {
            break
        }
        'hullform;help;help' {
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
